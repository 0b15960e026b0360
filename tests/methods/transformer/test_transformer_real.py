"""The default pretrained model, against its own outputs and what English means."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.methods import transformer
from kernelviz.methods.neural.senses import tokens_of
from kernelviz.methods.transformer.files import files_of
from kernelviz.ui.views.neural.meaning import FIRST, SECOND

TEXTS = [
    "A man is playing a guitar.",
    "Someone strums a musical instrument on the stage.",
    "Interest rates rose again today.",
    "Borrowing has become more expensive.",
]

pytestmark = pytest.mark.usefixtures("default_transformer")


def test_our_attention_is_the_models_own():
    found = kv.attention("The bank of the river.")
    assert found.tokens == ["[CLS]", "the", "bank", "of", "the", "river", ".", "[SEP]"]
    assert found.queries.shape == found.keys.shape == (6, 12, 8, 32)
    assert found.hidden.shape == (7, 8, 384)
    np.testing.assert_allclose(found.weights, found.model_weights, atol=1e-5)
    scores = np.exp(found.queries[3, 5] @ found.keys[3, 5].T / 32**0.5)
    np.testing.assert_allclose(
        scores / scores.sum(1)[:, None], found.model_weights[3, 5], atol=1e-5
    )


def test_paraphrases_are_nearest():
    rows = kv.embed(TEXTS)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1)
    assert (rows @ rows.T - 2 * np.eye(4)).argmax(axis=1).tolist() == [1, 0, 3, 2]


def test_batches_and_threads_change_nothing():
    texts = [*TEXTS, "red car", "blue sky", "old dog"]
    with ThreadPoolExecutor(3) as pool:
        alone = np.vstack(list(pool.map(lambda text: kv.embed([text]), texts)))
    np.testing.assert_allclose(kv.embed(texts), alone, atol=1e-5)


def test_context_separates_the_meanings_of_bank():
    texts = ["the bank lent us money", "the bank approved my loan", "the bank of the muddy river"]
    banks = []
    for layer in (0, 6):
        vectors, tokens, owners = transformer.token_vectors(texts, layer)
        assert tokens == " ".join(texts).split()
        assert owners.tolist() == [0] * 5 + [1] * 5 + [2] * 6
        hidden = kv.attention(texts[2]).hidden[layer, 1:-1]
        np.testing.assert_allclose(vectors[owners == 2], hidden, atol=1e-4)
        banks.append(vectors[np.array(tokens) == "bank"])
    assert np.ptp(banks[0], axis=0).max() < 1e-5
    money, loan, river = banks[1]
    assert np.linalg.norm(money - loan) < np.linalg.norm(money - river)


def test_nothing_is_truncated():
    assert len(transformer.token_vectors(["word " * 510], 1)[1]) == 510
    with pytest.raises(kv.KernelvizError, match=r"513 tokens.*limit is 512"):
        kv.attention("word " * 511)


def test_the_stated_size_is_the_real_one():
    files = files_of(transformer.DEFAULT_MODEL)
    size = files.graph.stat().st_size + files.tokenizer.stat().st_size
    assert transformer.download_size() == pytest.approx(size, rel=0.01)


def test_the_default_sentences_part_by_meaning_and_not_by_position():
    found = tokens_of((FIRST.default, SECOND.default), "Bank", transformer.DEFAULT_MODEL)
    first, last = (np.subtract(*found.cosines(layer)) for layer in (0, 6))
    assert first < 0 and last > 0.08
    assert (found.places(6)[:, 0] > 0).tolist() == [False] * 4 + [True] * 4
