"""W2VV++, which learns one space for sentences and videos from captions."""
