import numpy as np
import pytest

from humanoid_retarget.report.statistics import summarize


def series_of(count):
    random = np.random.default_rng(count)
    noise, ramp = random.normal(size=count), np.arange(count)
    spikes = np.where(random.random(count) < 0.05, noise, 0)
    return np.array([noise, ramp, -ramp, np.ones(count), noise.round(), spikes, ramp % 97], "f4")


@pytest.mark.parametrize("count", [1, 2, 7, 8, 9, 513, 4095, 4096, 50_001])
@pytest.mark.parametrize("share", [0, 0.05, 0.5, 0.95, 1])
def test_figures_match_numpy(backend, count, share):
    series = series_of(count)
    wide = series.astype(np.float64)
    mean, quantile, maximum, worst = summarize(series, share).T
    np.testing.assert_allclose(mean, wide.mean(axis=1), rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(quantile, np.quantile(wide, share, axis=1), rtol=1e-9, atol=1e-9)
    np.testing.assert_array_equal(maximum, wide.max(axis=1))
    np.testing.assert_array_equal(worst, wide.argmax(axis=1))


def test_the_median_is_exact_when_the_sample_misleads(backend):
    # The sample takes one of the first four values from each of 1024 runs of about five.
    series = np.random.default_rng(0).random((3, 5119), np.float32)
    series[:, np.arange(1, 1024) * 5119 // 1024 + 4] += 1
    expected = np.median(series.astype(np.float64), axis=1)
    np.testing.assert_allclose(summarize(series, 0.5)[:, 1], expected, rtol=1e-9)
