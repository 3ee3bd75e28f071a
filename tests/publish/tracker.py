"""A loopback stand-in for GitCode's issue API, version 5.

From https://docs.gitcode.com/en/docs/apis/: the paths, the bearer token, paging (20 by default, 100 at most), the
default order, `close` and `reopen`, 200 for a creation, and the status codes. From public clients: the error document,
the `total_page` header, the 255-character title, and an issue's number coming as text in lists.
"""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "k3Zq9XbVw2LmT8yHn5RcPd7s"
OWNER, NAME = "team", "nightly"
REPO = f"{OWNER}/{NAME}"


class Drop(Exception):
    """Raised by a hook to close the connection without a reply."""


def error(status, message="", **headers):
    return status, {"error_code": status, "error_code_name": "ERROR", "error_message": message}, headers


class Tracker(ThreadingHTTPServer):
    """`before` and `after` take a request's method and path. What they return replaces the reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v5"
        self.issues, self.comments, self.requests = [], {}, []
        self.members, self.most_per_page, self.counts_pages = {"zhang", "li"}, 100, True
        self.before = self.after = lambda method, path: None
        self._ids = count(1)
        self.lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def add_issue(self, title, body, assignee=None):
        number = len(self.issues) + 1
        issue = {"id": 9000 + number, "number": number, "state": "open", "title": title, "body": body}
        issue |= {"html_url": f"https://tracker.example/{REPO}/issues/{number}"}
        self.issues.append(issue | {"assignee": assignee and {"login": assignee}})
        self.comments[number] = []
        return self.issues[-1]

    def said(self, number):
        return [comment["body"] for comment in self.comments[number]]

    def writes(self):
        return [request for request in self.requests if request[0] != "GET"]

    def answer(self, method, path, query, content):
        if (method, path) == ("GET", f"/repos/{REPO}/issues"):
            issues = [issue for issue in self.issues if query.get("state", "all") in ("all", issue["state"])]
            issues = [issue | {"number": str(issue["number"])} for issue in issues]
            return self._page(issues if query.get("direction") == "asc" else issues[::-1], query)
        if (method, path, content.get("repo")) == ("POST", f"/repos/{OWNER}/issues", NAME):
            if not 0 < len(content.get("title", "")) <= 255:
                return error(422, "title")
            if not set(filter(None, content.get("assignee", "").split(","))) <= self.members:
                return error(400, "assignee")
            return (
                200,
                self.add_issue(content["title"], content["body"], content.get("assignee")) | {"state": "opened"},
                {},
            )
        if (found := re.fullmatch(rf"/repos/{REPO}/issues/(\d+)/comments", path)) and int(found[1]) in self.comments:
            comments = self.comments[int(found[1])]
            if method == "GET":
                return self._page(comments, query)
            comments.append({"id": next(self._ids), "body": content["body"]})
            return 200, comments[-1], {}
        if (found := re.fullmatch(rf"/repos/{OWNER}/issues/(\d+)", path)) and (method, content.get("repo")) == (
            "PATCH",
            NAME,
        ):
            if content.get("state") not in ("close", "reopen") or not content.get("title"):
                return error(400, "state")
            issue = self.issues[int(found[1]) - 1]
            issue["state"] = "closed" if content["state"] == "close" else "open"
            return 200, issue, {}
        if method == "DELETE" and (found := re.fullmatch(rf"/repos/{REPO}/issues/comments/(\d+)", path)):
            for comments in self.comments.values():
                comments[:] = [comment for comment in comments if comment["id"] != int(found[1])]
            return 204, b"", {}
        return error(404, "Not Found")

    def _page(self, items, query):
        size, page = min(int(query.get("per_page", 20)), self.most_per_page), int(query.get("page", 1))
        headers = {"total_count": len(items), "total_page": -(-len(items) // size)} if self.counts_pages else {}
        return 200, items[(page - 1) * size : page * size], headers


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        tracker, address = self.server, urlsplit(self.path)
        path = address.path.removeprefix("/api/v5")
        with suppress(Drop, OSError, ValueError):  # the client may be killed at any point
            content = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            tracker.requests.append((self.command, self.path))
            if self.headers.get("Authorization") != f"Bearer {TOKEN}":
                reply = 401, {"message": "401 Unauthorized"}, {}
            elif not (reply := tracker.before(self.command, path)):
                with tracker.lock:
                    reply = tracker.answer(self.command, path, dict(parse_qsl(address.query)), content)
                reply = tracker.after(self.command, path) or reply
            status, document, headers = reply
            data = document if isinstance(document, bytes) else json.dumps(document).encode()
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = _serve

    def log_message(self, *_):
        pass
