"""The released version, from git's history. Run as a program, it runs that version's end-to-end
tests against the programs in GPUMETER_BUILD, and passes its arguments to pytest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

COMMIT = "69e5afa"
ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GPUMETER_BUILD", "build")
MISSING = f"commit {COMMIT}, the released version, is not in this clone"

# What the released tests quote of messages that now read differently, and what they now say.
REWORDED = {
    "test_agent.py": {"no card can be read": "no GPU can be read"},
    "test_command_line.py": {"jobs sacct tokens events": "jobs sacct prometheus tokens events"},
    "test_corrections.py": {'"is held"': '"is on hold"'},
    "test_files.py": {"its price replaces that of line 2": "this price replaces the one on line 2",
                      "counting on until they get one: 1 job": "Still running: 1 job"},
    "test_findings.py": {"264 card-hours": "264 GPU-hours",
                         "-6.00 USD is below the 0": "-$6.00 is below the threshold of $0",
                         'startswith("500")': 'startswith("50,0")'},
    "test_gaps.py": {"has since told of": "has since reported"},
    "test_response.py": {" card-hours on": " GPU-hours on",
                         "Billing of {NAME} is blocked": "Billing of {NAME} is on hold",
                         "60.00 of spending": "$60.00 spent"},
    "test_sources.py": {'"card 0"': '"GPU 0"',
                        "40gb took the": "40gb has no price of its own, so it took the"},
    "test_wallets.py": {"only 70.00": "only $70.00"},
}


# Where the released tests rely on behaviour that was changed on purpose, as docs/upgrading.md says.
CHANGED = {
    # An upgraded store keeps the released rules on volume, and a new one judges surges.
    "product.py": {
        "status=0, stdin=None):\n        done":
        "status=0, stdin=None):\n"
        '        arguments += ("--detect-surges=false",) * (arguments[:1] == ("init",))\n'
        "        done"},
    "../../examples/demo.py": {'"init", ': '"init", "--detect-surges=false", '},
    # Hooks hear nothing of an account that never ran.
    "test_hooks.py": {
        '{name},yes")\n':
        '{name},yes")\n    gpumeter.jobs(f"j,{name},H100,1,{START},{START + HOUR}")\n'},
    # Shards and MPS are billed, and GPUs that Slurm detects are in NVML's order.
    "test_sacct.py": {",gres/shard=2,gres/mps=50": ""},
    "test_owners.py": {
        '(None, (), "GPU-2")': '(None, (), "GPU-1")',
        # The agent asks the container engine for paused containers too.
        "def do_GET(self):\n":
        "def do_GET(self):\n            self.path = self.path.split('?')[0]\n"},
    # In a new store, a fivefold change of an invoiced month waits for approval.
    "test_billing_property.py": {'run("init", ': 'run("init", "--approval-factor", "none", '},
    "test_notify.py": {
        # A permanent refusal is given up, and is sent again only on request.
        'state == "waiting" and "86': 'state == "given_up" and "86',
        "in failure\n": 'in failure\n    gpumeter.run("outbox", "retry", "sms")\n'},
    # FOCUS has five more columns, a discount is a credit, and every account has a name.
    "test_documents.py": {"ResourceId Tags": "ResourceId Tags PricingCategory SkuMeter"
                                             " SkuPriceDetails ServiceSubcategory x_BillingUnit",
                          'NAME, ""}': 'NAME, "bolt"}',
                          '"Tax", "Adjustment"}': '"Tax", "Adjustment", "Credit"}'},
    # There are more routes and roles, which tests/e2e/server/test_routes.py checks.
    "test_routes.py": {
        '"/healthz",\n':
        '"/healthz", "/readyz", "/api/v1/login-options", "/api/v1/link-requests",\n',
        "set(ROLES)": '{*ROLES, "events", "leases", "payments"}',
        'assert [route for route in left if route[0] == "POST"] == []':
        'left = [route for route in left if route[0] == "GET"]'},
    # A low balance ends with its cause.
    "test_wallets.py": {'("low_balance", "150.00"': '("ok", "150.00"'},
    # Headers may be longer.
    "test_server.py": {'"x" * 13_000': '"x" * 40_000'},
}


def unpack() -> Path | None:
    """The folder of its source, or None if git does not have the commit."""
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True)
    if archive.returncode != 0:
        return None
    source = BUILD / "released" / COMMIT
    source.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", source], input=archive.stdout, check=True)
    shared = source.parent / "shared"
    shared.unlink(missing_ok=True)
    shared.symlink_to(ROOT.parent / "shared")
    return source


def build_program(source: Path, name: str) -> Path:
    subprocess.run(["cmake", "-G", "Ninja", "-B", "build", "-DWITH_CONSOLE=OFF"], cwd=source,
                   check=True)
    subprocess.run(["ninja", "-C", "build", name], cwd=source, check=True)
    return source / "build" / name


def expect_present_wording(source: Path) -> None:
    for name, fragments in [*REWORDED.items(), *CHANGED.items()]:
        path = source / "tests/e2e" / name
        text = path.read_text()
        for released, present in fragments.items():
            assert released in text, f"{name} does not quote {released}"
            text = text.replace(released, present)
        path.write_text(text)
    # Two tests look up each command and each metric in these pages.
    for page in "commands.md", "server.md":
        shutil.copy(ROOT / "docs" / page, source / "docs")


if __name__ == "__main__":
    folder = unpack() or sys.exit(MISSING)
    expect_present_wording(folder)
    sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[1:]], cwd=folder,
                             env=os.environ | {"GPUMETER_BUILD": str(BUILD)}))
