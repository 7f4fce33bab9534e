import pytest
from scrapy.settings import Settings

from gistmill import ConfigError
from gistmill.crawler.addon_settings import load_addon_config


@pytest.mark.parametrize("value", [0.3, "0.3"])
def test_the_ratio_budget_is_a_fraction(value):
    config = load_addon_config(Settings({"GISTMILL_MAX_RATIO": value}), None)
    assert config.summarizer.budget.max_ratio == 0.3


def test_an_invalid_number_names_its_setting():
    with pytest.raises(ConfigError, match="GISTMILL_MAX_CHARS is 'many'; expected an integer"):
        load_addon_config(Settings({"GISTMILL_MAX_CHARS": "many"}), None)
