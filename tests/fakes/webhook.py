import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Webhook(HTTPServer):
    """Keeps the text of each alert posted to its secret path."""

    def __init__(self, secret, status=200):
        super().__init__(("127.0.0.1", 0), Handler)
        self.path, self.status, self.messages = f"/hooks/{secret}", status, []
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def saying(self, words):
        return [message for message in self.messages if words in message]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        if self.path == self.server.path:
            self.server.messages.append(text)
        self.send_response(self.server.status, f"posted to {self.path}")
        self.end_headers()

    def log_message(self, *arguments):
        pass
