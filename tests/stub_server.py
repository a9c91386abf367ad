"""A stand-in for a model's server, on loopback, for testing faults. `python stub_server.py SECONDS` serves slowly."""

import json
import random
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish="stop", prompt_tokens=100, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 10}}


def failure(status, message="no"):
    return status, {"error": {"message": message}}


def instance(schema, rng):
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: instance(inner, rng) for name, inner in schema["properties"].items()}
    if schema["type"] == "string":
        return "some words"
    return rng.randint(schema["minimum"], schema["maximum"]) if schema["type"] == "integer" else rng.random()


def any_valid(body):
    return completion(
        json.dumps(instance(body["response_format"]["json_schema"]["schema"], random.Random(body["seed"])))
    )


def is_greeting(body):
    return any(words in str(body.get("messages")) for words in ("17 or 23", "Repeat exactly"))


def greeting(body):
    status, content = any_valid(body) if "response_format" in body else completion("23")
    return status, content | {"usage": {"prompt_tokens": 1, "completion_tokens": 1}}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.send(200, {"data": [{"id": "stub", "owned_by": "stub"}]})

    def do_POST(self):
        stub, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with stub.lock:
            stub.keys.add(self.headers["Authorization"])
            if is_greeting(body):
                stub.greetings.append(body)
                reply = stub.greet
            else:
                stub.requests.append(body)
                reply = stub.script.pop(0) if stub.script else stub.then
        reply = reply(body) if callable(reply) else reply
        time.sleep(stub.delay)
        if reply == "drop":
            self.close_connection = True
        else:
            self.send(*reply)

    def send(self, status, content):
        data = json.dumps(content).encode()
        self.send_response(status)
        for header in [("Content-Type", "application/json"), ("Content-Length", len(data)), ("Retry-After-Ms", 1)]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Stub(ThreadingHTTPServer):
    """Plays its `script` of replies, and `then` the same one for ever. A reply may be a function of the request.

    The requests of a handshake are kept apart, as `greetings`, and answered by `greet`.
    """

    request_queue_size = 256

    def __init__(self, delay=0.0, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.script, self.then, self.delay = [], any_valid, delay
        self.requests, self.keys, self.lock = [], set(), threading.Lock()
        self.greetings, self.greet = [], greeting
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.mind = f"openai:stub@{self.url}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        pass  # a client that was killed

    def stop(self):
        self.shutdown()
        self.server_close()


if __name__ == "__main__":
    print(Stub(float(sys.argv[1])).url, flush=True)
    sys.stdin.read()
