"""The Flask application, with its templates compiled once for all tests: compiling is half of a page test's time."""

from jinja2 import BytecodeCache

from companion.web.app import create_app


class _Compiled(BytecodeCache):
    def __init__(self):
        self._code = {}

    def load_bytecode(self, bucket):
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def make_app(services):
    app = create_app(services)
    app.jinja_env.bytecode_cache = _COMPILED
    return app
