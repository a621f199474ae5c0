"""A plain HTTP client for a Makiba on loopback, for where a browser would be too heavy."""

import http.client
import json
from contextlib import closing

from tests.support.waiting import PATIENCE_SECONDS


class Client:
    def __init__(self, port):
        self.port = port

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)

    def request(self, method, path, body=None, headers=None):
        """The status and the body's bytes."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read()

    def get(self, path):
        """The status and the JSON answer."""
        status, body = self.request("GET", path)
        return status, json.loads(body)

    def post(self, path, **fields):
        """The status and the JSON answer."""
        status, body = self.request("POST", path, json.dumps(fields), {"Content-Type": "application/json"})
        return status, json.loads(body)

    def stream(self, path="/events", headers=None):
        return Stream(self.connect(), path, headers or {})


class Stream:
    """An open page's Server-Sent Events."""

    def __init__(self, connection, path, headers):
        self.connection = connection
        connection.request("GET", path, headers=headers)
        self.response = connection.getresponse()
        self.status = self.response.status

    def next_event(self):
        """The next event's name and data, or None when the stream has ended."""
        name, data = None, []
        while line := self.response.readline():
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field == "event":
                name = value
            elif field == "data":
                data.append(value)
            elif not field and name:
                return name, "\n".join(data)
        return None

    def next_board(self):
        while (event := self.next_event()) and event[0] != "board":
            pass
        return event and event[1]

    def close(self):
        self.response.close()
        self.connection.close()
