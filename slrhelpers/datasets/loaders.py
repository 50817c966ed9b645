"""Read the CSV files that ship with the package."""

import re
from pathlib import Path

import pandas as pd

from slrhelpers.errors import UserError

DATA_DIRECTORY = Path(__file__).parent
BIRTHRATE_COLUMNS = ["State", "Year", "birthrate", "percapitaincome"]


def load_movie_scores() -> pd.DataFrame:
    """Critics' and audiences' scores for 146 films of 2014 and 2015.

    Collected by FiveThirtyEight, and shared under CC BY 4.0.

    Returns
    -------
    pandas.DataFrame
        One row for each ``film``. ``critics`` and ``audience`` are its Rotten Tomatoes scores,
        from 0 to 100. The other columns hold ratings from Metacritic, IMDb and Fandango.

    See Also
    --------
    glimpse : A first look at each column.

    Examples
    --------
    >>> from slrhelpers import load_movie_scores
    >>> load_movie_scores()[["film", "critics", "audience"]].head(2)
                          film  critics  audience
    0  Avengers: Age of Ultron       74        86
    1               Cinderella       85        80
    """
    return pd.read_csv(DATA_DIRECTORY / "movie_scores.csv")


def load_penguins() -> pd.DataFrame:
    """Measurements of 344 penguins near Palmer Station, Antarctica, from 2007 to 2009.

    Collected by Kristen Gorman and the Palmer Station LTER, and shared under CC0 by Horst, Hill
    and Gorman.

    Returns
    -------
    pandas.DataFrame
        One row for each penguin: ``species``, ``island``, ``bill_length_mm``, ``bill_depth_mm``,
        ``flipper_length_mm``, ``body_mass_g``, ``sex`` and ``year``. Some values are missing.

    See Also
    --------
    glimpse : A first look at each column.

    Examples
    --------
    >>> from slrhelpers import load_penguins
    >>> load_penguins().shape
    (344, 8)
    """
    return pd.read_csv(DATA_DIRECTORY / "penguins.csv")


def load_countries() -> pd.DataFrame:
    """Life expectancy and income in 142 countries in 2007.

    Free data from Gapminder (gapminder.org, CC BY), as excerpted by Jennifer Bryan (CC0).

    Returns
    -------
    pandas.DataFrame
        One row for each ``country``, with its ``continent``, its ``life_expectancy`` at birth in
        years, its ``income``, and ``income_1982``, its income 25 years earlier. Income is GDP per
        person, in dollars adjusted for inflation and for local prices.

    See Also
    --------
    glimpse : A first look at each column.

    Examples
    --------
    >>> from slrhelpers import load_countries
    >>> load_countries()[["country", "life_expectancy", "income"]].head(2)
           country  life_expectancy  income
    0  Afghanistan             43.8     975
    1      Albania             76.4    5937
    """
    return pd.read_csv(DATA_DIRECTORY / "countries.csv")


def load_birthrate(path: str | Path | None = None) -> pd.DataFrame:
    """Simulated birth rates and incomes for Virginia and Washington DC, from 2000 to 2009.

    The real table can't be redistributed, so these 20 rows are simulated to give the same fitted
    line and standard errors. Don't quote them as facts about either place.

    Parameters
    ----------
    path : str or pathlib.Path, optional
        Your own copy of the real table, to read instead of the simulated one.

    Returns
    -------
    pandas.DataFrame
        ``State``, ``Year``, ``birthrate`` (births per 1,000 women aged 15 to 44) and
        ``percapitaincome`` (dollars).

    See Also
    --------
    simulate : Data with a chosen pattern in its errors.

    Examples
    --------
    >>> from slrhelpers import load_birthrate
    >>> list(load_birthrate().columns)
    ['State', 'Year', 'birthrate', 'percapitaincome']
    """
    if path is None:
        return pd.read_csv(DATA_DIRECTORY / "birthrate_simulated.csv")
    from slrhelpers.datasets.reading import is_number, read_table

    names_by_key = {name.lower(): name for name in BIRTHRATE_COLUMNS}
    table = read_table(path)
    keys = {heading: re.sub(r"[\W_]", "", heading.lower()) for heading in table.columns}
    table = table.rename(columns=lambda heading: names_by_key.get(keys[heading], heading))
    for name in BIRTHRATE_COLUMNS:
        if list(table.columns).count(name) != 1:
            raise UserError(
                f"{path} needs one column called {name!r}, but its columns are "
                f"{', '.join(table.columns)}. Check that it is the birth-rate table."
            )
    for name in BIRTHRATE_COLUMNS[1:]:
        if words := [cell for cell in table[name].dropna() if not is_number(str(cell))]:
            raise UserError(
                f"{path} has {words[0]!r} in the column {name!r}, which should hold only numbers. "
                "Fix that cell, or leave it empty."
            )
    return table[BIRTHRATE_COLUMNS]
