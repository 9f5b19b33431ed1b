package notify

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
)

// sendWebhook follows the Standard Webhooks specification. The ID and body are the same in each attempt.
func sendWebhook(ctx context.Context, client *http.Client, e model.Endpoint, m Message) error {
	body, err := jsoncodec.Marshal(map[string]any{
		"type": "sickbay.notices", "timestamp": m.Created, "data": map[string]any{"suiteId": m.Suite, "notices": m.Notices},
	})
	if err != nil {
		return err
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(e.Secret, secretPrefix))
	if err != nil {
		return err
	}
	timestamp, mac := strconv.FormatInt(m.Now().Unix(), 10), hmac.New(sha256.New, key)
	_, _ = fmt.Fprintf(mac, "%s.%s.%s", m.ID, timestamp, body)
	return post(ctx, client, e, body, http.Header{
		"Webhook-Id": {m.ID}, "Webhook-Timestamp": {timestamp}, "Webhook-Signature": {"v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))},
	})
}
