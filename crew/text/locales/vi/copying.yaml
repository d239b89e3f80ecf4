"Copied": "Đã sao chép"
"The browser did not let the page copy. Select the text and copy it yourself.": "Trình duyệt không cho trang này sao chép. Hãy chọn đoạn văn bản rồi tự sao chép."
