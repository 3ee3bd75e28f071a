import pytest

import analyzer
from analyzer.records.masking import mask_secrets

S = "s3cr3tV4lu3xyz"


@pytest.mark.parametrize(
    "template",
    [
        "git clone https://ci:{}@git.example.com/a.git failed",
        "https://{}@git.example.com/a.git",
        "proxy http://user:p@ss{}@10.0.0.1:8080",
        "redis://:ab/{}@cache:6379/0",
        "GET https://example.com/a?private_token={}&page=2",
        "https://obs.example.com/x?AccessKeyId=A1&Signature={}%3D",
        "https://example.com/v1?key={}",
        "Authorization: Bearer {}",
        "headers={{'Authorization': 'Basic {}'}}",
        "X-Auth-Token: {}",
        "Cookie: session={}; theme=dark",
        "password={}",
        "token: str = '{}'",
        "api_key: Optional[str] = '{}'",
        "SECRET_KEY := {}",
        "client_secret\t{}",
        "next=%2Flogin%3Fpassword%3D{}",
        "mysql -h db -uroot -p{}",
        "the password is {}",
        "password:\n  {}",
        "DB_PASSWORD = '{} and more'",
        'os.environ["HF_TOKEN"] = "{}"',
        '{{"api_key": "{}"}}',
        '{{\\"client_secret\\": \\"{}\\"}}',
        "export MY_SERVICE_TOKEN={}",
        "DEPLOY_KEY={}",
        "token: {}",
        "AWS_SECRET_ACCESS_KEY={}",
        "ak=AB12 sk={}",
        "task=7 mask: 0x1\nsk={}",
        "task://ci:{}@broker/0",
        "数据库口令={}",
        "密码：{}",
        "vllm serve m --api-key {} --port 8000",
        "['upload', '--token', '{}']",
        "--password={}",
        "sshpass -p {} ssh host",
        "docker login -u ci -p {} registry",
        "curl -s -u ci:{} https://example.com",
        "ghp_{0}{0}",
        "hf_{0}{0}",
        "sk-{0}{0}",
        "glpat-{0}{0}",
        "eyJhbGciOiJIUzI1.eyJzdWIiOiIx.{}",
        "MIIE+/Ab{0}{0}{0}{0}",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_a_secret_is_masked(template):
    masked = mask_secrets(template.format(S))
    assert S[2:] not in masked
    assert "***" in masked
    assert mask_secrets(masked) == masked


def test_a_weak_password_is_a_password_too():
    assert mask_secrets("login failed: password=hunter, retrying") == "login failed: password=*** retrying"


def test_what_surrounds_a_secret_stays():
    assert (
        mask_secrets(f"at https://ci:{S}@host/a.git?token={S}&page=2") == "at https://***@host/a.git?token=***&page=2"
    )


@pytest.mark.parametrize(
    "line",
    [
        "tiling key: 10000000000000220332, tilingKey=1000a0012, TILING_KEY=10010001ab",
        "max_tokens=4096 num_tokens: 12345678 pad_token='<pad>' eos_token_id=151645 token=None",
        "key: DT_FLOAT16, query=[1, 2], attn_mask=Tensor123456",
        "EAGER PASS: 100.0% first_pass: ConstantFoldingPass",
        "GE run pass: MatMulFusionPass failed",
        "Unexpected token: 'else'",
        "PWD=/home/CI/ttk2026",
        "api_key=None, password=None",
        "fault kernel_name=GatherV2_900015000_high_precision_4f2c9a81d7e3b6054f2c9a81d7e3b605",
        "task-0123456789abcdef0123456789 at https://example.com/@team/a and http://host:8080/a/b@c",
        "--max-num-batched-tokens 8192 --tokenizer /models/q2",
    ],
)
def test_ordinary_log_text_is_untouched(line):
    assert mask_secrets(line) == line


@pytest.mark.parametrize(
    "template",
    [
        "password=b'{}'",
        "{{'api_key': ['other', '{}']}}",
        "{{'api_key': ('{}',)}}",
        "{{'ak': '{0}', 'sk': b'{0}'}}",
        "[('Accept', '*/*'), ('x-api-key', '{}')]",
        "[(b'authorization', b'Bearer {}')]",
        "<password>{}</password>",
        "<ns:Secret type='a'><![CDATA[{} b]]></ns:Secret>",
        "&lt;password&gt;{}&lt;/password&gt;",
        '<property name="db.password" value="{}"/>',
        "{{'name': 'HF_TOKEN', 'value': '{}'}}",
        "password=SecretStr('{}')",
        "credentials={{'user': 'ci', 'nested': {{'x': '{}'}}}}",
        '"api_key": [\n  "{}"\n]',
        "password='it\\'s {}'",
        "password={}[1",
        "token=[b'{}']",
    ],
)
def test_a_value_is_masked_by_its_name_whatever_its_quoting(template):
    text = template.format(S)
    assert S not in mask_secrets(text)
    assert mask_secrets(text).count("\n") == text.count("\n")


def test_what_follows_a_nested_value_stays():
    assert mask_secrets(f"{{'api_key': ['{S}'], 'model': 'qwen'}}") == "{'api_key': ['***'], 'model': 'qwen'}"
    assert mask_secrets("columns ['user', 'password', 'home']") == "columns ['user', 'password', 'home']"


def test_no_report_holds_a_secret_from_around_a_root_or_from_a_fact(tmp_path):
    (tmp_path / "a.log").write_text(
        f'config = {{\n "api_key": [\n  "{S}1"\n ]}}\nModuleNotFoundError: No module named \'{S}2\' (password={S}2)\n'
    )
    report = analyzer.analyze(tmp_path, surroundings=True)
    assert len(report.cases[0].findings[0].surroundings) == 5
    assert S not in report.model_dump_json()


@pytest.mark.parametrize("text", ["the password is required", "Enter password:\nTraceback (most recent call last):"])
def test_prose_about_a_password_stays(text):
    assert mask_secrets(text) == text


def test_a_value_before_another_assignment_is_masked():
    assert "hunter" not in mask_secrets("password: hunter user = ci")
