"""No verdict comes from a model whose files have changed."""

import os
import shutil
from pathlib import Path

import huggingface_hub
import pytest

from factcheck import ModelError
from factcheck.extractors import parser
from factcheck.graph_models import runtime, shipped, weights_file
from factcheck.graph_models.encoder import Encoder, model_folder
from factcheck.graph_models.weights_file import SHIPPED, load_weights, save_weights
from factcheck.system import checksums, plugins
from factcheck.system.downloads import cache_folder

PARSER = f"{parser.NAME}-{parser.VERSION}"
PIPELINE = f"{PARSER}/site-packages/{parser.NAME}/{PARSER}"


def zero_a_part(path):
    """Only numbers are lost from a file of weights, so it still opens."""
    size = path.stat().st_size
    with path.open("r+b") as stream:
        stream.seek(size - size // 4)
        stream.write(bytes(size // 8))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A copy of the models, as on an offline machine, with nothing loaded from it yet."""
    folder = tmp_path / "home"
    parser.Parser()
    for model in (model_folder(), cache_folder() / PARSER):
        shutil.copytree(model, folder / model.name)
    monkeypatch.setenv("FACTCHECK_HOME", str(folder))
    monkeypatch.setenv("FACTCHECK_OFFLINE", "1")
    monkeypatch.setenv("FACTCHECK_PRECISION", "full")
    monkeypatch.setattr(plugins, "_instances", {})
    yield folder
    shutil.rmtree(folder)


@pytest.mark.parametrize(
    "file",
    ["*/model.safetensors", "*/tokenizer.json", "*/config.json", f"{PIPELINE}/tok2vec/model"],
)
def test_a_damaged_model_is_an_error(cli, home, root, file):
    model_folder()  # it was whole once
    (path,) = home.glob(file)
    zero_a_part(path)
    check = "check", root / "examples" / "answer.md", "--kg", root / "examples" / "company.ttl"
    for result in (cli(*check), cli("download")):
        assert (result.returncode, result.stdout) == (2, "")
        assert f"{path.name} does not have the expected checksum" in result.stderr


def test_download_mends_damage_that_left_no_trace(cli, home, tmp_path, monkeypatch):
    path = model_folder() / "model.safetensors"
    whole = shutil.copytree(path.parent, tmp_path / "whole", copy_function=os.link)
    path.unlink()
    shutil.copy(whole / path.name, path)
    zero_a_part(path)
    with monkeypatch.context() as before_the_disk_failed:
        expected = checksums.sha256_of(whole / path.name)
        read = checksums.sha256_of
        before_the_disk_failed.setattr(
            checksums, "sha256_of", lambda file: expected if file == path else read(file)
        )
        model_folder()
    monkeypatch.delenv("FACTCHECK_OFFLINE")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr(
        huggingface_hub,
        "hf_hub_download",
        lambda repository, file, revision, local_dir: (whole / file).rename(local_dir / file),
    )
    assert cli("download").returncode == 0
    assert checksums.sha256_of(path) == expected


def test_an_installed_parser_is_used_only_if_it_is_whole(home, monkeypatch):
    packages = shutil.copytree(home / PARSER / "site-packages", home / "packages")
    monkeypatch.syspath_prepend(packages)
    assert parser._location().is_relative_to(packages)
    zero_a_part(parser._location() / "parser" / "model")
    assert parser._location() == home / PIPELINE


def test_every_shipped_file_is_listed_with_its_checksum():
    files = set(shipped.FOLDER.iterdir()) - {shipped.FOLDER / "SHA256SUMS"}
    assert set(map(shipped.verified, files)) >= {SHIPPED, runtime.ACTIVATIONS}


@pytest.mark.parametrize("lost", [False, True])
def test_damaged_shipped_weights_are_an_error(tmp_path, monkeypatch, lost):
    copy = shutil.copytree(shipped.FOLDER, tmp_path / "weights")
    monkeypatch.setattr(weights_file, "SHIPPED", copy / SHIPPED.name)
    monkeypatch.setattr(runtime, "ACTIVATIONS", copy / runtime.ACTIVATIONS.name)
    for path in copy.glob("*.safetensors"):
        (Path.unlink if lost else zero_a_part)(path)
    with pytest.raises(ModelError, match="Reinstall"):
        load_weights(weights_file.SHIPPED)
    with pytest.raises(ModelError, match="Reinstall"):
        Encoder(runtime=runtime.Runtime(eight_bit=True))


def test_damaged_weights_of_ones_own_are_an_error(tmp_path):
    path = tmp_path / "tuned.safetensors"
    trained = load_weights(SHIPPED)
    save_weights(trained, path)
    assert load_weights(path).thresholds == trained.thresholds
    zero_a_part(path)
    with pytest.raises(ModelError, match="is damaged"):
        load_weights(path)
