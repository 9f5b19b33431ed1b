package model

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A ChannelKind is a way to send notices.
type ChannelKind string

// The kinds of channel that take messages. Every other kind is the name of an issue tracker, from the table in package trackers.
const (
	Slack   ChannelKind = "slack"
	Webhook ChannelKind = "webhook"
)

// KeepsIssues reports whether a channel of this kind is an issue tracker. Such a channel has an issue for each cause,
// which is open while the cause has alarms, and it takes no reminders.
func (k ChannelKind) KeepsIssues() bool {
	return k != "" && k != Slack && k != Webhook
}

// A Channel is all that is ever shown of one.
type Channel struct {
	Name       string      `json:"name"`
	Kind       ChannelKind `json:"kind"`
	Host       string      `json:"host"`
	Repository string      `json:"repository,omitempty"`
	Created    Change      `json:"created"`
	Gone       bool        `json:"gone,omitzero"` // Its address answered 410, so nothing is sent until it is set again.
	// These two are worked out when a channel is read, and are never stored.
	NeedsSecrets bool `json:"needsSecrets,omitzero"` // Its secrets cannot be decrypted, so its deliveries wait for the key, or for it to be set again.
	Unencrypted  bool `json:"unencrypted,omitzero"`  // Its secrets are stored in the clear, until SICKBAY_SECRET_KEY is set.
}

// Warning says what is amiss with the channel's secrets and how to mend it, or returns "".
func (c Channel) Warning() string {
	switch {
	case c.NeedsSecrets:
		return fmt.Sprintf(`the channel %s needs its secrets again, since the key that they were stored under is not there; `+
			`put back that SICKBAY_SECRET_KEY or the database's .key file, or run "sickbay suite channel set %[1]s %s"`, c.Name, c.Kind)
	case c.Unencrypted:
		return fmt.Sprintf("the database holds the secrets of the channel %s in the clear; %s", c.Name, HowToEncrypt)
	}
	return ""
}

// HowToEncrypt tells someone who has no key for channels' secrets how to get one.
const HowToEncrypt = `make a key with "openssl rand -hex 32", and set SICKBAY_SECRET_KEY to it wherever sickbay opens this database`

// An Endpoint is a channel with its secrets. No operation returns one.
type Endpoint struct {
	Channel
	URL string `json:"url,omitempty"`
	// Secret signs a webhook, or is GitHub's token.
	Secret string `json:"secret,omitempty"`
	// Internal lets it reach a private address. Only an admin of the whole server can grant that.
	Internal bool `json:"internal,omitzero"`
}

// What has become of a delivery.
const (
	DeliveryPending = "pending"
	DeliverySent    = "sent"
	DeliveryFailed  = "failed"
)

// A Delivery is one message to one channel, with all the notices of an evaluation for it.
type Delivery struct {
	ID       string    `json:"id"`
	Suite    string    `json:"suiteId"`
	Channel  string    `json:"channel"`
	Created  time.Time `json:"created"`
	Notices  []Notice  `json:"notices"`
	Status   string    `json:"status"`
	Attempts []Try     `json:"attempts"`
	Due      time.Time `json:"due,omitzero"` // When a pending one is tried next.
}

// Summary counts the delivery's notices by kind.
func (d Delivery) Summary() string {
	var parts []string
	for _, kind := range [][2]string{{NoticeAlarm, "alarms"}, {NoticeRecovery, "recoveries"}, {NoticeExpiry, "expiries"}} {
		if n := len(slices.DeleteFunc(slices.Clone(d.Notices), func(n Notice) bool { return n.Kind != kind[0] })); n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", kind[min(n-1, 1)]))
		}
	}
	return strings.Join(parts, ", ")
}

// A Try is one attempt at a delivery.
type Try struct {
	At    time.Time `json:"at"`
	Error string    `json:"error,omitempty"`
}
