"""config.yaml and agent.yaml: what they may say, and how they are read and edited."""
