import pytest

from crew.base.translation import in_language
from crew.text.cron_words import cron_in_words


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("* * * * *", "Mỗi phút"),
        ("0 * * * *", "Vào phút 0, mỗi giờ"),
        ("30 */2 * * *", "Vào phút 30, mỗi 2 giờ"),
        ("0 7,19 * * *", "Lúc 07:00, 19:00, mỗi ngày"),
        ("*/15 9-17 * * MON-FRI", "Mỗi 15 phút, trong khung giờ 9 đến 17, vào thứ Hai đến thứ Sáu"),
        ("*/25 * * * 0,6", "Vào phút 0, 25, 50, mỗi giờ, vào thứ Bảy, Chủ nhật"),
        ("0 9 1,15 * *", "Lúc 09:00, vào ngày 1, 15 của tháng"),
        ("0 9 L 1-3 *", "Lúc 09:00, vào ngày cuối cùng của tháng, trong tháng Một đến tháng Ba"),
        ("0 9 LW * *", "Lúc 09:00, vào ngày làm việc cuối cùng của tháng"),
        ("0 9 * * 1#1", "Lúc 09:00, vào thứ Hai đầu tiên của tháng"),
        ("0 9 * * 5L", "Lúc 09:00, vào thứ Sáu cuối cùng của tháng"),
        # With both a date and a weekday, either will do, unless one starts with a star.
        ("0 9 13 * FRI", "Lúc 09:00, vào ngày 13 của tháng hoặc thứ Sáu"),
        ("0 9 1-31 * FRI", "Lúc 09:00, mỗi ngày"),
        ("0 9 */20 * FRI", "Lúc 09:00, vào ngày 1, 21 của tháng, nếu là thứ Sáu"),
        ("30 0 9 * * *", "Lúc 09:00, ở giây 30, mỗi ngày"),
    ],
)
def test_a_cron_line_in_vietnamese(line, words):
    with in_language("vi"):
        assert cron_in_words(line) == words
