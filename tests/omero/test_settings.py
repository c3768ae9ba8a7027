import pytest
from pydantic import ValidationError

from yaaggs_omero.errors import YaaggsError
from yaaggs_omero.omero.settings import OmeroSettings


@pytest.mark.parametrize("host", ["OMERO.example.org", "ssl://omero.example.org:14064", "wss://Omero.example.org/ws"])
def test_every_way_to_a_server_gives_it_one_name(host):
    assert OmeroSettings(host=host, user="u").server == "omero.example.org"


@pytest.mark.parametrize("host", ["", "https://omero.example.org/webclient", "omero.example.org:4064", "a -p 1"])
def test_a_host_that_ice_would_misread_is_refused(host):
    with pytest.raises(ValidationError, match="give the name of OMERO"):
        OmeroSettings(host=host, user="u")


def test_a_password_file_loses_only_its_line_end(tmp_path):
    (tmp_path / "password").write_bytes(b" two words \r\n")
    assert OmeroSettings(host="h", user="u", password_file=tmp_path / "password").read_password() == " two words "


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"\n", "no password"), (b"\xff", "UTF-8")])
def test_an_unusable_password_file_is_explained(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "password").write_bytes(content)
    with pytest.raises(YaaggsError, match=cause):
        OmeroSettings(host="h", user="u", password_file=tmp_path / "password").read_password()
