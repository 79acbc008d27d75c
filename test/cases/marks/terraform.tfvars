token = "SECRET-not-a-real-token"
