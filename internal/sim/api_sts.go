package sim

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

const webIdentityAction = "sts:AssumeRoleWithWebIdentity"

type session struct {
	arn     string
	expires time.Time // on the caller's clock
}

type assumedRoleOut struct {
	KeyID      string `xml:"Credentials>AccessKeyId"`
	Secret     string `xml:"Credentials>SecretAccessKey"`
	Token      string `xml:"Credentials>SessionToken"`
	Expiration string `xml:"Credentials>Expiration"`
	ARN        string `xml:"AssumedRoleUser>Arn"`
}

func assumeRole(a *Account, r *request) (out assumedRoleOut, _ *apiError) {
	role, ours := strings.CutPrefix(r.form.Get("RoleArn"), "arn:aws:iam::"+AccountID+":role/")
	name := r.form.Get("RoleSessionName")
	asked, err := strconv.Atoi(cmp.Or(r.form.Get("DurationSeconds"), "3600"))
	switch {
	case err != nil || asked < 900:
		return out, badRequest("ValidationError", "DurationSeconds must be at least 900.")
	case len(name) < 2 || len(name) > 64:
		return out, badRequest("ValidationError", "RoleSessionName must have between 2 and 64 characters.")
	case r.action == webIdentityAction && r.form.Get("WebIdentityToken") != IDToken:
		return out, badRequest("InvalidIdentityToken", "The web identity token that was passed could not be validated.")
	case !ours:
		return out, r.commonError("AccessDenied", "Not authorized to perform "+r.action)
	}
	life := min(fromSeconds(asked), cmp.Or(a.world.Session, time.Hour))
	issued := session{"arn:aws:sts::" + AccountID + ":assumed-role/" + lastPart(role) + "/" + name, a.callerTime(a.now).Add(life)}
	key := "SIMULATEDSESSION" + r.dice.code(8)
	a.gate.sessions[key] = issued
	return assumedRoleOut{key, SecretAccessKey, "simulated-session-" + r.dice.hex(16), issued.expires.Add(a.skew).UTC().Format(time.RFC3339), issued.arn}, nil
}

type identityOut struct {
	ARN     string `xml:"Arn"`
	UserID  string `xml:"UserId"`
	Account string
}

func getCallerIdentity(a *Account, r *request) (identityOut, *apiError) {
	return identityOut{cmp.Or(a.gate.sessions[r.key].arn, callerARN), r.key, AccountID}, nil
}
