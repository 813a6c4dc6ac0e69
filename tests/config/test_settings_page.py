"""docs/settings.md says what the code does."""

import runpy
from collections.abc import Iterator

import pytest
from harness import ROOT

from learnable.config.fields import Section
from learnable.config.study import Study
from learnable.study.load import load_settings
from learnable.tasks.built_in import TASKS

GENERATOR = runpy.run_path(str(ROOT / "docs/make_settings.py"))
PAGE = (ROOT / "docs/settings.md").read_text(encoding="utf-8")


def dotted_keys(settings: dict[str, object], prefix: str = "") -> Iterator[str]:
    """Yields the key of each value, at every depth."""
    for name, value in settings.items():
        if isinstance(value, dict) and value:
            yield from dotted_keys(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}"


def direction_study(**settings: object) -> Study:
    """Returns a direction study with these settings, as it is loaded."""
    config = {"studies": {"direction": settings}}
    return load_settings(config).studies["direction"]


def test_the_page_is_up_to_date_and_every_setting_is_described() -> None:
    assert GENERATOR["page"]() == PAGE, "Run: python docs/make_settings.py"


def test_a_setting_with_no_description_is_refused() -> None:
    class Bare(Section):
        size: int = 1

    with pytest.raises(ValueError, match=r"Bare\.size needs"):
        list(GENERATOR["settings_of"](Bare))


@pytest.mark.parametrize("task", TASKS)
def test_every_key_of_a_study_has_a_row(task: str) -> None:
    study = TASKS[task].settings.model_validate({"task": task})
    missing = [key for key in dotted_keys(study.model_dump()) if f"| `{key}` |" not in PAGE]
    assert not missing


def test_the_defaults_that_the_page_gives_in_words() -> None:
    own_label = {"function": "math.sqrt", "horizon": 2}
    assert direction_study(label=own_label).model_dump()["label"]["kind"] == "own"
    assert direction_study(screening={"vif_limit": 10}).model_dump()["screening"]["own"]
    assert direction_study(screening={"adf_level": 0.1}).model_dump()["screening"]["own"]
    assert not direction_study(screening={"vif_limit": None}).model_dump()["screening"]["own"]
    assert direction_study(extra={"vix": "vix.csv"}, features=["technical+vix"]).selectors == ["all"]
