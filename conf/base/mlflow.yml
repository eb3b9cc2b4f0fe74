server:
  # To use a server, put its address here or in conf/local/mlflow.yml, and set artifact_location to null.
  mlflow_tracking_uri: sqlite:///${project_root:}/data/09_tracking/mlflow.db
tracking:
  experiment:
    name: affetto
    create_experiment_kwargs:
      artifact_location: data/09_tracking/artifacts
  run:
    nested: false  # or each node would open the run again, and it would outlive its session
  params:
    long_params_strategy: truncate
ui:
  host: 127.0.0.1
  port: "5000"
