"""A chat server on this machine that answers the protocol, slowly or badly on request."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SCENARIO = """SCENARIO {0}
Description: The company buys property, plant and equipment for {0}0 EUR in cash.
Effect: Negative
"""
TRANSACTION = """TRANSACTION {0}
2024-04-02 * "Equipment"
  Assets:NonCurrent:PropertyPlantAndEquipment {0}0 EUR
  Assets:Current:CashAndCashEquivalents -{0}0 EUR
"""


def diligent(request):
    """Do as the last message says."""
    asked = re.findall(r"Now do Task (\d)\D+(\d+)", request["messages"][-1]["content"])
    forms = {"1": SCENARIO, "2": TRANSACTION}
    blocks = [forms[task].format(number + 1) for task, pairs in asked for number in range(int(pairs))]
    return "\n".join(blocks) or "Understood."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        answer = self.server.answer(request)
        status, body, *more = answer if isinstance(answer, tuple) else (200, completion(answer))
        content = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            for header in more:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


def completion(text, finish="stop", read=10, **message):
    message |= {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    usage = {"prompt_tokens": read, "completion_tokens": 3, "total_tokens": read + 3}
    return {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def thinking(answer=diligent, tokens=3000):
    """Think for some tokens before each answer, or until the request's limit."""
    return lambda request: (
        (200, completion(answer(request), reasoning="Hmm."))
        if request.get("max_tokens", tokens + 1) > tokens
        else (200, completion("", "length", reasoning="Hmm"))
    )


@contextmanager
def serving(answer=diligent):
    """Serve `answer(request)`, which is a reply's text, or a status, a body and any headers."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.headers = answer, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
