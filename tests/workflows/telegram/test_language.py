from tests.support.model import fail


def test_errors_come_in_the_owners_language(crew, model, telegram):
    crew.configure(language="vi")
    model.script("go", fail(402, "Insufficient credits"))
    crew.start()
    telegram.write("go")
    telegram.expect("local không đủ số dư cho lần gọi này (Insufficient credits)")
    telegram.write("/agent mastr")
    telegram.expect("Có phải ý bạn là 'master'?")
    telegram.write("/script missing")
    telegram.expect("Không có kịch bản “missing”")
