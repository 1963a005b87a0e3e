"""A codespace reaches Jupyter through an address of its own, which Jupyter would refuse. The token is still needed."""

import os

if "CODESPACE_NAME" in os.environ:
    host = f"{os.environ['CODESPACE_NAME']}-8888.{os.environ['GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN']}"
    server = globals()["c"].ServerApp
    server.allow_origin = f"https://{host}"
    server.local_hostnames = ["localhost", host]
