"""Files with cores and RAM that the released program imported without them. It builds the released
server, so only `make test-released` runs it."""

import os
from pathlib import Path

import pytest

import release
from product import BUILD, Gpumeter

HOUR = "2026-01-05T10:00:00,2026-01-05T11:00:00"
JOBS = ("id,tenant,gpu_model,gpus,start,end,cpus,ram_gib\n"
        f"a,lab,H100,1,{HOUR},10,100\nb,lab,H100,0,{HOUR},20,200\n")
SACCT = [f"c|{number}|{number}|lab|COMPLETED|{HOUR.replace(',', '|')}|3600|{tres}"
         for number, tres in enumerate(["cpu=1,gres/gpu=1,mem=10G", "cpu=2,mem=20G"], 1)]


@pytest.mark.skipif(not os.environ.get("GPUMETER_BUILD_RELEASED"), reason="see make test-released")
def test_they_are_repeats_until_amended(tmp_path: Path) -> None:
    source = release.unpack() or pytest.skip(release.MISSING)
    gpumeter = Gpumeter(tmp_path)

    def import_both(*flags):
        return [gpumeter.run("import", "jobs", "-", *flags, stdin=JOBS).stderr,
                gpumeter.sacct(*SACCT, flags=flags).stderr]

    gpumeter.build = release.build_program(source, "gpumeter").parent
    gpumeter.run("init")
    gpumeter.prices("card_time,*,4")
    import_both()
    gpumeter.close("2026-01")

    gpumeter.build = BUILD
    gpumeter.prices("cpu_time,*,1", "ram,*,0.01")
    for said in import_both():
        assert "0 new, 1 already known, 1 with no GPUs" in said and "--amend" in said
    gpumeter.run("reconcile")
    assert gpumeter.documents() == [("invoice", "8.00")]
    for said in import_both("--amend"):
        assert "1 new, 0 already known, 1 changed" in said
    gpumeter.run("reconcile")
    assert gpumeter.documents() == [("invoice", "8.00"), ("debit_note", "36.30")]
    gpumeter.check_whole()
