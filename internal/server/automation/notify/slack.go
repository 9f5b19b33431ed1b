package notify

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
)

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	Emoji bool   `json:"emoji"`
}

// Slack takes 50 blocks of 3,000 characters, and escaping can make a text five times as long.
const mostListed, longestNotice = 20, 590

func sendSlack(ctx context.Context, client *http.Client, e model.Endpoint, m Message) error {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var blocks []slackBlock
	add := func(text string) { // as plain text, so that no name formats anything or mentions anyone
		blocks = append(blocks, slackBlock{"section", slackText{Type: "plain_text", Text: escape(cut(text, longestNotice))}})
	}
	add(headline(m.Delivery))
	for _, n := range m.Notices[:min(len(m.Notices), mostListed)] {
		if text := n.String(); len(n.Owners) > 0 {
			add(strings.Join(n.Owners, " ") + ": " + text)
		} else {
			add(text)
		}
	}
	if more := len(m.Notices) - mostListed; more > 0 {
		add(fmt.Sprintf(`And %d more, which "sickbay suite deliveries --json" lists.`, more))
	}
	body, err := jsoncodec.Marshal(map[string]any{"text": blocks[0].Text.Text, "mrkdwn": false, "blocks": blocks})
	if err != nil {
		return err
	}
	return post(ctx, client, e, body, http.Header{}, http.StatusBadRequest, http.StatusForbidden, http.StatusNotFound)
}

func headline(d model.Delivery) string { return "sickbay, suite " + d.Suite + ": " + d.Summary() }

func cut(text string, most int) string {
	if chars := []rune(text); len(chars) > most {
		return string(chars[:most-1]) + "…"
	}
	return text
}
