"""Loopback servers that stand in for an embedding endpoint and for Hindsight."""

import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class JsonServer:
    """Keeps each request. Set `status` to make it fail, and `silent` to make it never answer."""

    def __init__(self):
        self.requests = []
        self.status = 200
        self.silent = False
        self._closing = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)) or "null")
                path = unquote(self.path)
                outer.requests.append((self.command, path, body, self.headers.get("Authorization")))
                if outer.silent:
                    outer._closing.wait()
                    return
                failure = outer.status, {"detail": f"refused {self.headers.get('Authorization')}"}
                status, answer, *headers = outer.answer(self.command, path, body) if outer.status == 200 else failure
                data = json.dumps(answer).encode()
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_DELETE = serve

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()


class EmbeddingServer(JsonServer):
    """Texts that share a topic get the same direction, which differs from one model name to the next."""

    TOPICS = (("sailing", "regatta", "帆船"), ("molar", "toothache", "牙"))

    @property
    def texts(self):
        return [text for _, _, body, _ in self.requests for text in body["input"]]

    def settings(self, model="first", **more):
        return {"provider": "openai", "url": f"{self.url}/v1", "model": model, **more}

    def answer(self, method, path, body):
        if path != "/v1/embeddings":
            return 404, {}
        if any("unembeddable" in text for text in body["input"]):
            return 400, {"error": "input refused"}
        rows = [{"index": n, "embedding": self._vector(body["model"], text)} for n, text in enumerate(body["input"])]
        return 200, {"data": rows[::-1]}

    def _vector(self, model, text):
        topic = next((words[0] for words in self.TOPICS if any(word in text.lower() for word in words)), text)
        return [zlib.crc32(f"{n * 7919}{model}{topic}".encode() * (n + 1)) % 201 - 100 for n in range(128)]


class HindsightServer(JsonServer):
    """Answers as Hindsight 1.1 does. It finds by `EmbeddingServer.TOPICS`, and like the real one always gives all."""

    def __init__(self):
        super().__init__()
        self.banks = {}
        self.features = {}
        self.query_limit = 500

    @property
    def texts(self):
        return sorted(item["content"] for bank in self.banks.values() for item in bank.values())

    def answer(self, method, path, body):
        if path == "/health":
            return 200, {"status": "healthy"}
        if path == "/version":
            return 200, {"features": self.features}
        bank, _, rest = path.removeprefix("/v1/default/banks/").partition("/")
        if rest == "memories":
            if any("unretainable" in item["content"] for item in body["items"]):
                return 422, {"detail": "refused"}
            self.banks.setdefault(bank, {}).update({item["document_id"]: item for item in body["items"]})
        elif not rest:
            self.banks.pop(bank, None)
        elif method == "DELETE":
            if not self.banks.get(bank, {}).pop(rest.removeprefix("documents/"), None):
                return 404, {"detail": "Document not found"}
        elif bank not in self.banks:
            return 404, {"detail": f"Bank '{bank}' not found"}
        elif (tokens := len(body["query"].encode())) > self.query_limit:  # at worst, each byte is a token
            return 400, {"detail": f"Query too long: {tokens} tokens exceeds maximum of {self.query_limit}."}
        else:
            results = [self._result(item, body["query"]) for item in self.banks[bank].values()]
            return 200, {"results": sorted(results, key=lambda result: -result["scores"]["semantic"])}
        return 200, {"success": True}

    def _result(self, item, query):
        texts = item["content"].lower(), query.lower()
        alike = any(all(any(word in text for word in words) for text in texts) for words in EmbeddingServer.TOPICS)
        scores = {"reranker": None, "semantic": 0.8 if alike else 0.3}
        return {**item, "text": item["content"], "scores": scores}
