"""Files with labels that the released program imported without them. It builds the released
server, so only `make test-released` runs it."""

import os
from collections import Counter
from pathlib import Path

import pytest

import release
from product import BUILD, SACCT, Gpumeter

HOUR = "2026-01-05T10:00:00,2026-01-05T11:00:00"
RUN = HOUR.replace(",", "|") + "|3600"
# Each bills 4.00 for alice and 4.00 for bob. The last row of jobs and of sacct has no GPU.
FILES = dict(
    jobs="id,tenant,gpu_model,gpus,start,end,user,label.qos,cpus,ram_gib\n"
         f"a,lab,H100,1,{HOUR},alice,high,,\nb,lab,H100,1,{HOUR},bob,,10,100\n"
         f"c,lab,H100,0,{HOUR},bob,high,20,200\n",
    sacct=f"{SACCT.strip()}|User|Partition|QOS\n"
          f"c|1|1|lab|COMPLETED|{RUN}|cpu=1,gres/gpu=1,mem=10G|alice|gpu|high\n"
          f"c|2|2|lab|NODE_FAIL|{RUN}|gres/gpu=1|bob|gpu|normal\n"
          f"c|3|3|lab|COMPLETED|{RUN}|cpu=2,mem=20G|bob|cpu|normal\n",
    tokens="id,tenant,model,time,input_tokens,output_tokens,api_key,user,label.qos\n"
           "1,lab,llama,2026-01-05,1000000,0,k,alice,high\n"
           "2,lab,llama,2026-01-05,1000000,0,,bob,\n")


@pytest.mark.skipif(not os.environ.get("GPUMETER_BUILD_RELEASED"), reason="see make test-released")
@pytest.mark.parametrize("chore", ["reconcile", "seal"])
def test_they_are_repeats_and_an_amendment_adds_their_labels(tmp_path: Path, chore: str) -> None:
    source = release.unpack() or pytest.skip(release.MISSING)
    gpumeter = Gpumeter(tmp_path)

    def import_all(*flags):
        return [gpumeter.run("import", kind, "-", *flags, stdin=text).stderr
                for kind, text in FILES.items()]

    def by_user():
        sums = Counter()
        for meter, user, quantity in gpumeter.columns("meter user quantity", "usage", "--by",
                                                      "user"):
            sums[meter, user] += int(quantity)
        return sorted((*key, str(quantity)) for key, quantity in sums.items())

    def billed():
        gpumeter.run("reconcile", "--from", "2026-01-01")
        return [total for total, in gpumeter.documents("total")]

    gpumeter.build = release.build_program(source, "gpumeter").parent
    gpumeter.run("init")
    gpumeter.prices("card_time,*,4", "input_tokens,*,4")
    import_all()
    gpumeter.close("2026-01")
    gpumeter.run(chore)

    gpumeter.build = BUILD
    for said in import_all():
        assert "0 new, 2 already known" in said
    assert by_user() == [("card_time", "", "14400"), ("input_tokens", "", "2000000")]
    assert billed() == ["24.00"]

    import_all("--amend")
    assert by_user() == [("card_time", "alice", "7200"), ("card_time", "bob", "7200"),
                         ("input_tokens", "alice", "1000000"), ("input_tokens", "bob", "1000000")]
    assert billed() == ["24.00"]
    for said in import_all("--amend"):
        assert "0 new" in said and "changed" not in said

    # Three of alice's units cost 1.00 more, the failure 4.00 less, and bob has 32 core-hours.
    gpumeter.run("prices", "load", "-", stdin="meter,sku,price,qos,label.state,user\n"
                 "card_time,*,5,high,,\ninput_tokens,*,5,high,,\ncard_time,*,0,,NODE_FAIL,\n"
                 "cpu_time,*,0.1,,,bob\n")
    assert billed() == ["24.00", "2.20"]
    gpumeter.check_proof("INV-000001")
    gpumeter.check_whole()
