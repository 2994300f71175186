package report_test

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/org/ecs-healthy-deploy/internal/report"
	"github.com/org/ecs-healthy-deploy/internal/report/reporttest"
)

// made builds a dummy credential at run time, so that secret scanners pass over this file.
func made(prefix string, length int) string {
	return prefix + strings.Repeat("aB3dE6gH", length)[:length]
}

func TestCredentialsAreRedactedByShape(t *testing.T) {
	begin, end := "-----BEGIN RSA "+"PRIVATE KEY-----", "-----END RSA "+"PRIVATE KEY-----"
	for text, want := range map[string]string{
		"key ASIA" + strings.Repeat("Z", 16) + " used":           "key *** used",
		"with " + made("", 40) + ".":                             "with ***.",
		made("IQoJb3JpZ2lu", 90) + "== set":                      "*** set",
		made("eyJ", 20) + made(".", 20) + made(".", 20) + " bad": "*** bad",
		made("ghs_", 36) + ". " + made("github_pat_", 30):        "***. ***",
		"using " + made("glpat-", 20):                            "using ***",
		"Authorization: Bearer abc":                              "Authorization: Bearer ***",
		"sent Basic dXNlcjpwYXNz to it":                          "sent Basic *** to it",
		"postgres://app:p@ss@db:5432/x":                          "postgres://app:***@db:5432/x",
		"redis://:hunter@cache":                                  "redis://:***@cache",
		"user=a password=hunter db=x":                            "user=a password=*** db=x",
		"DB_PASS='two words' next":                               "DB_PASS=*** next",
		`{"apiKey":"abc","n":1}`:                                 `{"apiKey":***,"n":1}`,
		`{\"password\":\"a b\",\"n\":1}`:                         `{\"password\":***,\"n\":1}`,
		"GET /x?X-Amz-Signature=abc&y=1":                         "GET /x?X-Amz-Signature=***&y=1",
		"x-api-key: 0a1b2c3d4e sent":                             "x-api-key: *** sent",
		"db password: hunter":                                    "db password: ***",
		"pass\x1b[0mword=hunter":                                 "password=***",
		"a\n" + begin + "\nabc\n" + end + "\nb":                  "a\n***\nb",
		"a\n" + begin + "\nabc":                                  "a\n***",
		"abc\ndef==\n" + end + "\nb":                             "***\nb",
		made("", 64):                                             "***",
	} {
		if got := report.NewScrubber().Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestOrdinaryTextIsLeft(t *testing.T) {
	for _, text := range []string{
		"cannot read arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-password-AbC123:password:: for web",
		"arn:aws:ssm:eu-west-1:111122223333:parameter/db_password: AccessDenied",
		"secrets: DB_PASSWORD=arn:aws:ssm:eu-west-1:111122223333:parameter/db",
		"ExpiredToken: the token has expired; add `id-token: write`", "failed (secret): secret DB_PASSWORD: not found",
		"basic authentication failed", "Bearer credentials are missing", `{"token": null, "secret": {"a": 1}}`,
		"web@sha256:" + strings.Repeat("0a1b", 16), strings.Repeat("0a1b", 10), "http://localhost:8080/a@b",
		"role/MyStack/WebServiceTaskExecutionRole", "ResourceInitializationErrorWhilePulling1",
	} {
		if got := report.NewScrubber().Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestVariables(t *testing.T) {
	s := report.NewScrubber()
	s.Public("checkout-api-prod")
	for name, value := range map[string]string{
		"PORT": "80", "DEBUG": "true", "STAGE": "production", "AWS_REGION": "eu-west-1", "OTEL_SERVICE_NAME": "billing-worker", "APP": "checkout-api",
		"TOKEN_TTL": "3600", "AUTH": "true", "EMPTY_SECRET": "", "DB_HOST": "db.internal.example", "DB_PASSWORD": "s3c", "PIN": "4711",
		"DATABASE_URL": "postgres://app:opensesame@db/x", "NOTE": "first line here\nsecond line here",
	} {
		s.Variable(name, value)
	}
	const left = "checkout-api and billing-worker in production, eu-west-1: port 80 true 3600 s3cret 14711"
	for text, want := range map[string]string{
		left: left, "dial db.internal.example:5432": "dial ${DB_HOST}:5432", "tried s3c, 4711": "tried ${DB_PASSWORD}, ${PIN}",
		"bad login opensesame": "bad login ***", "at postgres://app:opensesame@db/x": "at ${DATABASE_URL}", "> second line here": "> ${NOTE}",
	} {
		if got := s.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSecretsAreHiddenWholeAndEncoded(t *testing.T) {
	const secret = `ab/cd+ef"gh ij`
	s := report.NewScrubber()
	s.Secret(secret)
	s.Secret("gh ij-and-more")
	s.Secret("")
	for _, text := range []string{secret, secret + "-and-more", url.QueryEscape(secret), `ab/cd+ef\"gh ij`, "ab/cd\u200b+ef\"gh ij", base64.RawStdEncoding.EncodeToString([]byte(secret))} {
		if got := s.Text("<" + text + ">"); got != "<***>" {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestAliasesLeaveIdentifiersReal(t *testing.T) {
	r := reporttest.Flapping(3)
	r.Message = "no image in 111122223333 for prod on port 80"
	s := report.NewScrubber()
	s.Alias("111122223333", "${ACCOUNT}")
	s.Alias("prod", "${STAGE}")
	s.Alias("80", "${PORT}")
	s.Secret("web")
	got := s.Report(r)
	if got.Message != "no image in ${ACCOUNT} for prod on port 80" || got.TaskDefinition != r.TaskDefinition || got.Services[0].RollbackCommand != r.Services[0].RollbackCommand {
		t.Errorf("got %q, %q and %q", got.Message, got.TaskDefinition, got.Services[0].RollbackCommand)
	}
}

func TestReportKnowsItsOwnNames(t *testing.T) {
	r := reporttest.Healthy()
	s := report.NewScrubber()
	s.Variable("IMAGE", r.Services[0].Changes[0].To)
	if diff := cmp.Diff(r, s.Report(r)); diff != "" {
		t.Error(diff)
	}
}

func TestAKeyAcrossLogLines(t *testing.T) {
	r := reporttest.Flapping(3)
	r.Services[0].Problems[0].Logs.Lines = []string{"a\n", "-----BEGIN " + "PRIVATE KEY-----", "abc", "-----END " + "PRIVATE KEY-----", "b"}
	if diff := cmp.Diff([]string{"a", "***", "b"}, report.NewScrubber().Report(r).Services[0].Problems[0].Logs.Lines); diff != "" {
		t.Error(diff)
	}
}

func TestASecretReachesNoForm(t *testing.T) {
	for seed := range 25 {
		secret := rapid.StringMatching(`Z9[A-Za-z0-9+/_-]{12,30}`).Example(seed)
		text := reporttest.Hostile().Example(seed) + " " + secret[:5] + "\u200b" + secret[5:] + reporttest.Hostile().Example(seed+1000)
		s, original := report.NewScrubber(), everywhere(text)
		s.Secret(secret)
		scrubbed := s.Report(original)
		for form, render := range forms() {
			if out := render(scrubbed); strings.Contains(out, secret[5:]) {
				t.Fatalf("%s shows %s:\n%s", form, secret, out)
			}
		}
		if diff := cmp.Diff(everywhere(text), original); diff != "" {
			t.Fatalf("the original changed: %s", diff)
		}
	}
}

func TestScrubberIsSafeForConcurrentUse(t *testing.T) {
	s := report.NewScrubber()
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			value := fmt.Sprintf("value-%02d-end", i)
			s.Secret(value)
			s.Public(value[:3])
			if got := s.Text(value); got != "***" {
				t.Errorf("got %q", got)
			}
		})
	}
	group.Wait()
}

func BenchmarkScrubLongLogLines(b *testing.B) {
	r := reporttest.Flapping(3)
	// CloudWatch Logs allows a megabyte in one event.
	r.Services[0].Problems[0].Logs.Lines = slices.Repeat([]string{strings.Repeat(`{"level":"info","msg":"a request"} `, 30_000)}, 30)
	for b.Loop() {
		report.NewScrubber().Report(r)
	}
}

func TestALongLogLineIsCutBetweenWords(t *testing.T) {
	r := reporttest.Flapping(3)
	for padding := 4070; padding < 4100; padding++ {
		r.Services[0].Problems[0].Logs.Lines = []string{strings.Repeat("-", padding) + " " + made("ghs_", 36) + strings.Repeat(" x", 50)}
		if line := report.NewScrubber().Report(r).Services[0].Problems[0].Logs.Lines[0]; strings.Contains(line, "gh") || len(line) > 4100 || !strings.HasSuffix(line, "…") {
			t.Fatalf("%d bytes ending in %q", len(line), line[4060:])
		}
	}
}
