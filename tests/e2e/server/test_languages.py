"""Over HTTP, messages have codes and follow the request's language, and changes have a state."""

import json
import re

import pytest

from pdfs import pdf_text
from product import JOBS

JOB = "j,acme,H100,1,2026-01-05T10:00Z,2026-01-05T11:00Z"
BAD_PRICES = "meter,sku,price\ncard_time,H100,-2\ncard_time,,2\n"


@pytest.fixture
def ask(gpumeter):
    server, credential = gpumeter.serve(), gpumeter.credential("admin")

    def send(route, body=None, language=None, credential=credential):
        return server.request("GET" if body is None else "POST", f"/api/v1/{route}", credential,
                              json.dumps(body) if isinstance(body, dict) else body,
                              {"Accept-Language": language} if language else {}).json
    return send


def test_a_problem_has_one_code_and_reads_in_the_chosen_language(ask):
    plain, english, chinese = (ask("prices", BAD_PRICES, each) for each in (None, "en", "zh-CN"))
    assert plain["detail"].splitlines()[:2] == [
        "nothing was stored, because the body has 2 faults:",
        'the body: line 2, column price: "-2" is negative; give 0 or more']
    assert english["detail"] == plain["detail"].replace("the body: ", "").replace(
        "the body", "the file")
    assert chinese["detail"].startswith("文件有 2 处错误，未保存任何内容：\n第 2 行，price 列：")
    for problem in (plain, english, chinese):
        assert (problem["code"], problem["arguments"]["count"]) == ("file.faults", "2")
        assert [(fault["line"], fault["column"], fault["code"]) for fault in problem["faults"]] == [
            (2, "price", "cell.invalid"), (3, "sku", "cell.empty")]
    assert chinese["faults"][1]["text"] == "该单元格为空，但必须填写"

    # These are refused before any operation runs.
    assert ask("tenants", None, "zh", credential="wrong")["detail"].startswith("无法识别该访问凭据")
    assert ask("nowhere", None, "zh")["detail"] == "没有这个接口；全部接口见 /openapi.json"
    assert ask("nowhere", None, "fr")["detail"].startswith("there is no such route")


def test_all_help_and_every_setting_reads_in_chinese(ask):
    texts = [row["meaning"] for row in ask("settings", None, "zh")["data"]]
    for operation in ask("operations", None, "zh")["data"]:
        parameters = operation["parameters"] + operation.get("row", [])
        texts += [operation["summary"], *(each["help"] for each in parameters if "help" in each)]
    assert len(texts) > 500
    assert {text for text in texts if not re.search("[\u4e00-\u9fff]", text)} == set()


def test_a_change_says_whether_it_needs_attention(gpumeter, ask):
    loaded = ask("imports/jobs", JOBS + JOB, "zh")
    assert (loaded["state"], loaded["messages"]) == ("done", [
        "新增 1 条，已存在 0 条；新增 1 个租户（acme）。"])
    assert loaded["message_codes"] == [
        {"code": "import.summary", "arguments": {"file": "the body", "new": "1", "known": "0"}}]
    assert gpumeter.columns("summary", "changes", "list") == [
        ("an uploaded file: 1 new, 0 changed",)]
    assert ask("changes", None, "zh")["data"][0]["summary"] == "上传的文件：新增 1，变更 0"

    # A person is needed, which is also the exit status 3.
    gpumeter.prices("card_time,A100,1")
    closed = ask("periods/2026-01/close", {}, "zh")
    assert (closed["state"], closed["needs_person"]) == ("needs_attention", True)
    assert closed["messages"][0].startswith("acme 在 2026-01 的账单暂缓出具：H100 的 card_time 在 ")

    # These did less than they were asked to, and keep the exit status 0.
    for route, body, code in [
            ("tenants", "tenant,gpu_model,gpus\nacme,H100,1", "import.ignored_columns"),
            ("imports/jobs", JOBS, "import.no_rows"),
            ("prices", "meter,sku,price,tenant\ncard_time,H100,2,acmee", "price.unknown_tenants")]:
        result = ask(route, body)
        assert (result["state"], "needs_person" in result) == ("needs_attention", False)
        assert code in [message["code"] for message in result["message_codes"]]

    refused = ask("tenants", JOBS + JOB, "zh")
    assert (refused["status"], refused["detail"]) == (422, "文件像是作业文件；请改用 `import jobs`")
    assert "state" not in ask("tenants")


def test_the_basis_of_a_correction_is_stored_in_english_and_reads_in_chinese(gpumeter, ask):
    gpumeter.prices("card_time,H100,2")
    gpumeter.jobs(JOB)
    gpumeter.close("2026-01")
    ask("imports/jobs", JOBS + JOB.replace("j,", "late,"), "zh")
    number = ask("reconciliations", {}, "zh")["reconciliation"]
    assert gpumeter.documents("evidence")[1] == (f"reconciliation {number}: session late",)
    basis = f"第 {number} 次对账：会话 late"
    assert ask("invoices", None, "zh")["data"][1]["evidence"] == basis
    in_pdf = pdf_text(gpumeter, "DN-000001", "--language", "zh")
    assert basis.replace(" ", "") in in_pdf.replace(" ", "")
