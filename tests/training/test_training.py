from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from beanproof.models.encoder import Encoder
from beanproof.reading.ranking.forest import Table
from beanproof.reading.weights import load_weights
from training import corpus, reader
from training.fitting import fit_forest
from training.trial import TRIALS


def test_no_trial_note_is_an_example():
    examples = {example.text.casefold() for chart in corpus.all_charts() for example in chart.examples}
    trials = {example.text.casefold() for chart in corpus.all_charts(TRIALS) for example in chart.examples}
    assert len(examples) > 5000
    assert trials
    assert not examples & trials


def test_a_bad_example_is_reported_with_its_line(tmp_path):
    path = tmp_path / "bad.txt"
    path.write_text(
        "@chart c USD\na Assets:A cash\nb Expenses:B expense\n@notes\ntea 3 => b 3 <- a 4\n", "utf-8"
    )
    with pytest.raises(ValueError, match=r"bad.txt:5.*out of balance by -1"):
        corpus.read_charts(path)


def test_an_exported_forest_keeps_what_it_learned():
    values = np.random.default_rng(0).random((2000, 2), np.float32)
    answers = (values[:, 0] > 0.3) & (values[:, 1] < 0.6)
    chances = fit_forest(Table(("a+", "b-"), values), answers, np.ones(2000), trees=60, depth=3).predict(
        values
    )
    assert roc_auc_score(answers, chances) > 0.99
    assert chances.mean() == pytest.approx(answers.mean(), abs=0.02)


def test_training_runs_and_its_weights_load_back(tmp_path):
    charts = [replace(chart, examples=chart.examples[:30]) for chart in list(corpus.all_charts())[::14][:8]]
    weights, pupils = reader.train(charts, Encoder.load())
    weights.save(tmp_path / "reader.npz")
    assert np.array_equal(load_weights(tmp_path / "reader.npz").ranker.value, weights.ranker.value)
    assert any(pupil.is_right(candidate) for pupil in pupils for candidate in pupil.candidates)
