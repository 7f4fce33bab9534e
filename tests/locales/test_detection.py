import pytest

from gistmill.locales import language_of

ENGLISH = (
    "The ferry leaves at dawn, and it carries the mail to all of the islands. "
    "When there is a storm, they have to wait for their letters until the next day."
)
GERMAN = "Der Bäcker öffnet um sechs Uhr. Das Brot kommt aus dem Holzofen und ist früh ausverkauft."
CHINESE = "图书馆的B区下周开始维修。读者可以在C区借书。维修期间WIFI照常开放。"
JAPANESE = "図書館は来週から工事をしますが、本を借りることはできます。"
GEORGIAN = "გემი დილით გადის ნავსადგურიდან და კუნძულებზე წერილები მიაქვს."
SWAHILI = "Kivuko kinaondoka bandarini alfajiri. Kinabeba barua kwenda visiwa vitatu kila siku."
GALICIAN = "O barco sae do porto cando amence, e leva as cartas para as illas que non teñen ponte."


@pytest.mark.parametrize("declared", ["", "zz", "und", "x-default", "{{ lang }}", "jp"])
def test_a_missing_or_invalid_declaration_is_overridden_by_the_text(declared):
    assert language_of(GERMAN, declared) == "de"


@pytest.mark.parametrize(
    ("text", "declared", "found"),
    [
        (GERMAN, "en-US", "de"),
        (ENGLISH, "de", "en"),
        (ENGLISH, "ja", "en"),
        (ENGLISH, "sw", "en"),
        (CHINESE, "en", "zh"),
        (JAPANESE, "zh", "ja"),
        (GEORGIAN, "en", "und"),
    ],
)
def test_a_wrong_declaration_is_overridden(text, declared, found):
    assert language_of(text, declared) == found


@pytest.mark.parametrize(
    ("text", "declared"),
    [
        ("", "fr"),
        ("Terms of use", "de"),
        ("apt-get install python3-numpy python3-scipy build-essential", "ja"),
        (f"{ENGLISH} The sign says 渡船码头.", "en-GB"),
        (f"{ENGLISH} {GERMAN} {GERMAN}", "de"),
        (SWAHILI, "sw"),
        (GEORGIAN, "ka"),
        (GALICIAN, "gl-ES"),
    ],
)
def test_a_declaration_is_kept_unless_the_text_is_clearly_against_it(text, declared):
    assert language_of(text, declared) == declared


@pytest.mark.parametrize(
    "text", ["Ferns like shade and damp soil.", "A loop repeats a block.", "The with statement"]
)
def test_very_short_english_is_english(text):
    assert language_of(text) == "en"


@pytest.mark.parametrize("text", ["", " \n", "12 + 30 = 42", "Zanzibar", SWAHILI, GEORGIAN])
def test_nothing_is_guessed_without_evidence(text):
    assert language_of(text) == "und"


def test_latin_names_do_not_override_the_script_around_them():
    assert language_of("使用 apt-get install python3 命令安装软件包。") == "zh"


def test_a_long_page_is_sampled_beyond_its_start():
    banner = "We use cookies, and you can turn them off in the settings. " * 40
    assert (
        language_of(banner + f"{GERMAN} Wer zu spät ist, muss bis zum Abend warten. " * 200) == "de"
    )
