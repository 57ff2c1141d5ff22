from urllib.request import urlopen

assert b"Open for business" in urlopen("http://127.0.0.1:8123/", timeout=10).read()
