import matplotlib.pyplot as plt
import pytest

from slrhelpers import fit, load_movie_scores, load_penguins


@pytest.fixture(autouse=True)
def headless_backend():
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def movie_model():
    return fit("audience ~ critics", load_movie_scores())


@pytest.fixture(scope="session")
def island_model():
    return fit("body_mass_g ~ island", load_penguins())
