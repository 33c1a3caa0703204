"""The stream: loop, transports, metrics, settings and the command line."""
