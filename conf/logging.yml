version: 1
disable_existing_loggers: false
handlers:
  rich:
    class: kedro.logging.RichHandler
    rich_tracebacks: true
    show_path: false
loggers:
  affetto: {level: INFO}
  kedro: {level: WARNING}
  kedro.runner: {level: INFO}
  kedro_mlflow: {level: WARNING}
root:
  handlers: [rich]
