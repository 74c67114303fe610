"""The certificates and proxies to use, put where OpenSSL and Scrapy look: in the environment."""

import os
import re
import ssl
from pathlib import Path
from urllib.request import getproxies

import certifi

from amscluster.util.errors import InputError

_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def choose_certificates() -> None:
    """Name the trusted certificates, since OpenSSL finds none itself on Windows and macOS."""
    if name := next(filter(os.environ.get, _BUNDLES), None):
        if not Path(os.environ[name]).is_file():
            raise InputError(f"{name} names {os.environ[name]}, which is not a file.")
        os.environ["SSL_CERT_FILE"] = os.environ[name]
    elif not os.environ.get("SSL_CERT_DIR"):
        os.environ["SSL_CERT_FILE"] = certifi.where()
        # Where Linux keeps those that an organisation has added.
        if folder := ssl.get_default_verify_paths().capath:
            os.environ["SSL_CERT_DIR"] = folder


def choose_proxies() -> bool:
    """Set http_proxy and https_proxy, and return whether there is a proxy.

    Scrapy itself ignores all_proxy, and any proxy address that it cannot read.
    """
    proxies = getproxies()
    for scheme in ("http", "https"):
        name = next((each for each in (scheme, "all", "socks") if each in proxies), None)
        if name is None:
            continue
        proxy = proxies[name]
        if name == "socks":  # the system's settings give its address as if it spoke HTTP
            proxy = f"socks://{proxy.rpartition('://')[2]}"
        elif "/" not in proxy:
            proxy = f"http://{proxy}"
        if not re.match(r"\w+://[^/]", proxy):
            raise InputError(f"{name}_proxy must be an address such as http://HOST:PORT.")
        if proxy != proxies.get(scheme):
            os.environ[f"{scheme}_proxy"] = proxy
            # One variable hides all of the system's settings.
            for other in {"http", "https"} & proxies.keys():
                os.environ.setdefault(f"{other}_proxy", proxies[other])
    return bool({"http", "https"} & getproxies().keys())
