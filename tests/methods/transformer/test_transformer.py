"""A tiny transformer with known weights, in a folder and on a mock hub."""

import hashlib
import subprocess
import sys

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.methods import transformer
from kernelviz.progress import Cancelled, watched

httpx2, huggingface_hub, onnx, tokenizers, _ = map(
    pytest.importorskip, ("httpx2", "huggingface_hub", "onnx", "tokenizers", "onnxruntime")
)
parser = pytest.importorskip("onnx.parser")
random = np.random.default_rng(0)
# The table is long so that its file comes in several pieces.
TABLE, WQ, WK, WV = (random.normal(size=(rows, 6)).astype("f") for rows in (50_000, 6, 6, 6))
SCALED_AFTER = "raw = MatMul(q, k)\n scores = Div(raw, root)"
SCALED_BEFORE = "a = Mul(q, half)\n b = Mul(half, k)\n scores = MatMul(a, b)"
GRAPH = """<ir_version: 8, opset_import: ["" : 14]>
tiny (int64[n, t] input_ids) => (float[n, t, 6] last_hidden_state)
<int64[4] heads = {0, 0, 2, 3}, float root = {1.7320508}, float half = {0.7598357}> {
    x = Gather(table, input_ids)
    xq = MatMul(x, wq)
    xk = MatMul(x, wk)
    hq = Reshape(xq, heads)
    hk = Reshape(xk, heads)
    q = Transpose<perm = [0, 2, 1, 3]>(hq)
    k = Transpose<perm = [0, 2, 3, 1]>(hk)
    SCORES
    weights = Softmax(scores)
    xv = MatMul(x, wv)
    hv = Reshape(xv, heads)
    v = Transpose<perm = [0, 2, 1, 3]>(hv)
    mixed = MatMul(weights, v)
    last_hidden_state = Tanh(x)
}"""


def write_model(folder, scores=SCALED_AFTER):
    model = parser.parse_model(GRAPH.replace("SCORES", scores))
    for name, value in {"table": TABLE, "wq": WQ, "wk": WK, "wv": WV}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(value, name))
    onnx.save(model, folder / "model.onnx")
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({"?": 0, "a": 1, "b": 2, "c": 3}, unk_token="?")
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text('{"max_position_embeddings": 5}')
    return folder


@pytest.fixture
def folder(tmp_path):
    return write_model(tmp_path)


class Hub:
    """Serves the folder as me/tiny, with no socket."""

    def __init__(self, folder):
        self.folder = folder
        self.is_reachable = True
        self.explains = True
        self.requests = 0

    def __call__(self, request):
        self.requests += 1
        if not self.is_reachable:
            raise httpx2.ConnectError("no route")
        _, is_known, name = request.url.path.partition("/me/tiny/resolve/")
        if not is_known:
            return httpx2.Response(404, headers={"X-Error-Code": "RepoNotFound"})
        file = self.folder / name.partition("/")[2]
        if not file.is_file():
            return httpx2.Response(
                404, headers={"X-Error-Code": "EntryNotFound"} if self.explains else {}
            )
        content = file.read_bytes()
        headers = {"ETag": hashlib.sha256(content).hexdigest(), "X-Repo-Commit": "a" * 40}
        return httpx2.Response(200, headers=headers, content=content)


@pytest.fixture(autouse=True)
def hub(folder, monkeypatch):
    hub = Hub(folder)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(folder / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(hub)))
    yield hub
    huggingface_hub.set_client_factory(huggingface_hub.utils._http.default_client_factory)


@pytest.mark.parametrize("scores", [SCALED_AFTER, SCALED_BEFORE])
def test_queries_and_keys_are_unscaled_wherever_the_model_scales(tmp_path, scores):
    found = kv.attention("c a b a", write_model(tmp_path, scores))
    x = TABLE[[3, 1, 2, 1]]
    np.testing.assert_allclose(found.queries[0, 1], x @ WQ[:, 3:], atol=1e-5)
    np.testing.assert_allclose(found.keys[0, 0], x @ WK[:, :3], atol=1e-5)
    np.testing.assert_allclose(found.values[0, 1], x @ WV[:, 3:], atol=1e-5)
    np.testing.assert_allclose(found.hidden, [x, np.tanh(x)], atol=1e-5)


def test_embeddings_are_means_in_the_order_given(folder):
    means = np.array([np.tanh(TABLE[ids]).mean(axis=0) for ids in ([1, 2, 3], [2], [3, 3, 1])])
    rows = kv.embed(["a b c", "b", "c c a"] * 200, folder)
    expected = means / np.linalg.norm(means, axis=1)[:, None]
    np.testing.assert_allclose(rows, np.tile(expected, (200, 1)), atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["a", " \n"], "Text 2 is empty"),
        (["a " * 6], "6 tokens, and the limit is 5"),
        (["a" * 10**6], "1,000,000 characters, and the limit is 5"),
        (["a", None], "Text 2 must be a string"),
        (["a \ud800"], "cannot read"),
        ("a b", "list of strings"),
        ([], "no texts"),
    ],
)
def test_bad_texts(folder, texts, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.embed(texts, folder)


@pytest.mark.parametrize("layer", [-1, 2, 0.5])
def test_bad_layers(folder, layer):
    with pytest.raises(kv.KernelvizError, match="from 0 to 1"):
        transformer.token_vectors(["a"], layer, folder)


@pytest.mark.parametrize(
    ("scores", "message"),
    [("scores = Relu(q)", "no attention"), ("scores = MatMul(q, k)", "is not softmax")],
)
def test_unsuitable_graphs(tmp_path, scores, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.attention("a b c", write_model(tmp_path, scores))


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json"])
def test_damaged_and_missing_files(folder, name):
    (folder / name).write_text("nonsense")
    with pytest.raises(kv.KernelvizError, match=f"Cannot load.*{name}"):
        kv.attention("a", folder)
    (folder / name).unlink()
    for model in (folder, "me/tiny"):
        with pytest.raises(kv.KernelvizError, match=r"has no (ONNX file|tokenizer\.json)"):
            kv.attention("a", model)


@pytest.mark.parametrize(
    ("model", "message"),
    [("/no/such/folder", "neither a folder"), (None, "must be a name"), ("me/other", "no public")],
)
def test_bad_model_names(model, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.attention("a", model)


def test_only_the_api_downloads_and_only_once(hub, folder, capsys):
    with pytest.raises(kv.KernelvizError, match="not been downloaded"):
        transformer.attention_of("a", "me/tiny")
    assert transformer.download_size() > 0
    assert hub.requests == 0
    assert transformer.download_size("me/tiny") == sum(f.stat().st_size for f in folder.glob("*.*"))
    np.testing.assert_array_equal(kv.embed(["a"], "me/tiny"), kv.embed(["a"], folder))
    assert "me/tiny (1.2 MB)" in capsys.readouterr().err
    hub.is_reachable = False
    assert kv.attention("a", "me/tiny").tokens == ["a"]
    assert capsys.readouterr().err == ""


def test_a_cancelled_download_leaves_nothing_half_written(folder):
    fractions = []

    def cancel_half_way(activity, fraction):
        fractions.append(fraction or 0)
        if fractions[-1] > 0.5:
            raise Cancelled

    with watched(cancel_half_way), pytest.raises(Cancelled):
        transformer.download("me/tiny")
    assert fractions == sorted(fractions)
    assert fractions[-1] < 0.9
    assert not transformer.is_ready("me/tiny")
    assert all(file.stat().st_size < 10_000 for file in folder.glob("cache/*/blobs/*"))
    transformer.download("me/tiny")
    assert transformer.is_ready("me/tiny")


@pytest.mark.parametrize("model", [transformer.DEFAULT_MODEL, "me/tiny"])
def test_no_network(hub, model):
    hub.is_reachable = False
    with pytest.raises(kv.KernelvizError, match="Check the network"):
        transformer.download(model)


def test_no_extra(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    for function in (kv.attention, transformer.attention_of):
        with pytest.raises(kv.KernelvizError, match=r"\.\[models\]"):
            function("a", folder)


def test_importing_needs_no_extra():
    extras = "'onnx', 'onnxruntime', 'tokenizers', 'huggingface_hub', 'tqdm'"
    code = f"import sys, kernelviz.methods.transformer; assert not {{{extras}}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("explains", [True, False])
def test_a_model_that_lacks_only_its_graph_is_not_called_absent(hub, folder, explains):
    hub.explains = explains
    (folder / "model.onnx").unlink()
    with pytest.raises(kv.KernelvizError, match="has no ONNX file"):
        transformer.download("me/tiny")
