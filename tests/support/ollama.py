"""A real model server: Ollama on loopback, with small models from the Hugging Face hub."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

CHAT, EMBEDDING = "smollm2", "minilm"
_SOURCES = {CHAT: "HuggingFaceTB/SmolLM2-135M-Instruct", EMBEDDING: "sentence-transformers/all-MiniLM-L6-v2"}
_CACHE = Path.home() / ".cache" / "vetline"
# The import does not carry the chat template over.
_CHATML = (
    'TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}'
    '<|im_start|>assistant\n"""\nPARAMETER stop <|im_end|>\n'
    "PARAMETER num_thread 1\n"  # its threads spin while they wait, which is very slow on a busy machine
)


@contextmanager
def ollama_server():
    """Yields the base address. The models are imported once and kept in the cache folder."""
    program = shutil.which("ollama") or shutil.which("ollama", path=_CACHE / "ollama" / "bin")
    assert program, "the ollama program is needed on PATH; see docs/model.md"
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {
            "HOME": home,
            "OLLAMA_HOST": "{}:{}".format(*address),
            "OLLAMA_MODELS": str(_CACHE / "ollama-models"),
            "OLLAMA_NO_CLOUD": "1",
        }
        server = subprocess.Popen([program, "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            _wait(server, address)
            for name in _SOURCES:
                if subprocess.run([program, "show", name], env=env, capture_output=True).returncode:
                    _import(program, name, Path(home), env)
            yield f"http://{env['OLLAMA_HOST']}/v1"
        finally:
            server.terminate()
            server.wait()


def _wait(server, address):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.1)
    raise AssertionError(f"ollama serve ended with status {server.returncode}")


def _import(program, name, folder, env):
    files = snapshot_download(_SOURCES[name], allow_patterns=["*.json", "model.safetensors", "merges.txt", "vocab.txt"])
    shutil.copytree(files, folder / name)  # Ollama does not follow the hub cache's links
    if name == EMBEDDING:
        _flatten_pooling(folder / name)
    (folder / "Modelfile").write_text(f"FROM {folder / name}\n" + (_CHATML if name == CHAT else ""))
    done = subprocess.run([program, "create", name], cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def _flatten_pooling(folder):
    """`ollama create` loses sub-folders, so the pooling settings move into the main config."""
    config, pooling, modules = folder / "config.json", folder / "1_Pooling", folder / "modules.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | json.loads((pooling / "config.json").read_text())))
    modules.write_text(modules.read_text().replace('"1_Pooling"', '"."'))
    shutil.rmtree(pooling)
