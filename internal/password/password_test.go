package password

import (
	"strings"
	"testing"
)

// PostgreSQL 18 made these verifiers.
func TestVerifiersOfPostgres(t *testing.T) {
	for _, c := range []struct{ password, verifier string }{
		{"plain", "SCRAM-SHA-256$1:IH4MHhJm+IMvAxd9WBON9Q==$NSgYc4Vwc38Dl+yvHNAQqaJrVrVBeCNHLzaUA5yE/S4=:MVOmkZaRFl3/K3xXZ0IzadZPEnKXL7L0Sugl3VOY+Js="},
		{"a\u200bb", "SCRAM-SHA-256$1:PH45N7sV2bjLbgdIgCnrCQ==$ES0/DlC2sOkLys99YlH6te4YQYf9MQxwn39wGkFIcv4=:FF8+a/GeHdYmamJ1b9NyLRbXOh8LZGWYZc0PvIrbK40="},
		{"a\u1806b", "SCRAM-SHA-256$1:dchys5RlfaDGMPeGeXRmQA==$4tmOk6/fdfhlCt0f6qsVONgs8s48GyaWY07hpFN0f+M=:2H2WJF2jhSbRKpHVdKDq4pQEtb9QVhz+JjtQp+Q6YUI="},
		{"a\u0340", "SCRAM-SHA-256$1:hsepR69/NtrYT/Hd5vVqqQ==$i4DvA8kwPvIQiyughJw/IHa1M3wMlaXfS5HvRHlLVhI=:PlAtxPoBsra8Z9/CMr2UPWqTXEkbpcQTqZM8aHjUrAY="},
		{"\U0001F100", "SCRAM-SHA-256$1:RGZl8fpcztLSFmwkvAh3oA==$Nf9hKgrhVAqIpDnWm4u+gBfqW/XcLZQQ1CHDcW7GiwQ=:/zuJ/ApLDGc8qYaoJ0I5jHbvIums/dBKTld9QpaY+DE="},
		{"\u00ad", "SCRAM-SHA-256$1:9T8ug5Q4Ujt1Mh2vN9jtDA==$IU8g+/8xD+CcJXFSidLHDNZU1ACjJ6QW5DCrE/KDdSg=:4diwaoSWqjDLbS8sjbIFiZVy/b7sK2csTZa/zR0mEkQ="},
		{"\ufb01\u00a0e\u0301", "SCRAM-SHA-256$1:3RXHJggRptmpJNReF5l4Ww==$YQZbQ8YVeeXxPZNlRw/1EbEEhJnCrv4ERaOcsZ1labE=:oJasZ7KO2pFOXvKPyq55kZgigGauDtT3TUfb1aRnNXY="},
		{"\u05d0\u00a0a", "SCRAM-SHA-256$1:v61U/s9g2pjXBWix5ATvHw==$J/6ZR87/2Wyjy7d6HAacYYT/Q2aRidtzreMOcq6Fa8k=:r3d+mqxLOZVDEP7yQ3FkS/iy0I0QU+uk96x3lTAJlw0="},
		{"\u05d0\u00a0\u05d1", "SCRAM-SHA-256$1:qtqU6XnWYKsBHzWwweZ1Kg==$BrcUIEpPVbrFRVZ6mdwFjHOlpJ83zPge/+n7ilDg4lU=:1EV5kDY210X/8zzLcoEAU1UvctWNnRwqe6vInjdz5l4="},
		{"\u1100\u1161\u11a8", "SCRAM-SHA-256$1:rzO5pB7i2XynOj6PuOawbw==$kYUbjiCWDO2kxG+eRFq6rktsm7Q4MAs5tEELDYrnIeg=:Lj41yEd1aM0PZiH3nCrFBf998Q+5eMBtjOVQKO/XHt8="},
		{"e" + strings.Repeat("\u0301\u0323", 20), "SCRAM-SHA-256$1:gXaGyJN8X1VLbGRsAN9HMg==$m9TgLnwvahWZGVMMHN/jkevU55KgdqhMGVJ7IAfZwvY=:t3U+Z8Zj+TrUVsRnYUntVr5w/FsjWGLSg8r/ZjT6HzM="},
	} {
		if !Matches(c.verifier, c.password) {
			t.Errorf("%+q does not match when prepared as %+q", c.password, Prepare(c.password))
		}
		if Matches(c.verifier, c.password+"x") || Matches(c.verifier, c.verifier) || Matches("", c.password) {
			t.Errorf("%+q or its verifier matches what it should not", c.password)
		}
	}
}
