"""Reads an exported page, as its script does."""

import gzip
import json
import re
from base64 import b64decode


class Page:
    def __init__(self, path):
        html = path.read_text("utf-8")
        self.body = re.search("<main>(.*)</main>", html, re.DOTALL)[1]
        packed = re.search(r'id="data">(.*?)</script>', html)
        self.text = gzip.decompress(b64decode(packed[1])).decode() if packed else ""
        self._lines = self.text.split("\n")

    def line(self, number):
        def whole(value):
            return self.line(value[0]) if isinstance(value, list) else value

        value = json.loads(self._lines[number])
        if isinstance(value, dict):
            return {name: whole(each) for name, each in value.items()}
        return [whole(each) for each in value]

    @property
    def labs(self):
        return self.line(-1)["labs"]

    @property
    def controls(self):
        """The values of each control in the first lab's last step."""
        return {each["label"]: each["options"] for each in self.labs[0]["steps"][-1]["controls"]}
