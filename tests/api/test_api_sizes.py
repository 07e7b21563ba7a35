def test_an_oversized_json_body_gets_413_in_plain_words(api):
    refusal = api("put", "clips/1/gold", {"gold": "a" * 3_000_000})
    assert refusal.status_code == 413
    assert "at most 2.5" in refusal.json()["detail"] and "DATA_UPLOAD" not in refusal.text
