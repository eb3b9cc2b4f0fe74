version: 1
disable_existing_loggers: false
handlers:
  rich:
    class: kedro.logging.RichHandler
    rich_tracebacks: true
    show_path: false
    markup: false  # brackets in a file's name are text
loggers:
  affetto: {level: INFO}
  kedro: {level: WARNING}
  kedro.runner: {level: INFO}
  kedro_mlflow.config: {level: WARNING}  # importing kedro_mlflow resets its own level
  kedro_mlflow.framework: {level: WARNING}
  kedro_viz.integrations.kedro.run_hooks: {level: ERROR}  # warns of every --pipeline
root:
  handlers: [rich]
