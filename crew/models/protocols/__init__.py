"""The wire protocols. `client.PROTOCOLS` lists them by the name that config.yaml gives."""
