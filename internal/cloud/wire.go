package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// The SDK's structs drop fields that are newer than the SDK. These middlewares let such fields through, both ways.

type replyKey struct{}

// keepReply makes calls under the returned context leave their raw reply in body.
func keepReply(ctx context.Context, body *[]byte) context.Context {
	return context.WithValue(ctx, replyKey{}, body)
}

// addReplyGuard fails a reply that is empty or cut short, which the SDK may take for an empty result.
func addReplyGuard(stack *middleware.Stack) error {
	guard := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (
		middleware.DeserializeOutput, middleware.Metadata, error,
	) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok || response.StatusCode != http.StatusOK {
			return out, metadata, err
		}
		body, err := io.ReadAll(response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil || len(body) == 0 {
			return middleware.DeserializeOutput{}, metadata, errors.New("the reply was cut short")
		}
		if kept, ok := ctx.Value(replyKey{}).(*[]byte); ok {
			*kept = body
		}
		response.Body = io.NopCloser(bytes.NewReader(body))
		return out, metadata, nil
	}
	return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("ReplyGuard", guard), middleware.After)
}

// rewriteBody replaces the request body that the SDK has serialised.
func rewriteBody(rewrite func(serialised []byte) ([]byte, error)) func(*ecs.Options) {
	replace := func(ctx context.Context, in middleware.SerializeInput, next middleware.SerializeHandler) (
		middleware.SerializeOutput, middleware.Metadata, error,
	) {
		request, ok := in.Request.(*smithyhttp.Request)
		if !ok {
			return middleware.SerializeOutput{}, middleware.Metadata{}, fmt.Errorf("unexpected request type %T", in.Request)
		}
		body, err := io.ReadAll(request.GetStream())
		if err == nil {
			body, err = rewrite(body)
		}
		if err == nil {
			request, err = request.SetStream(bytes.NewReader(body))
		}
		if err != nil {
			return middleware.SerializeOutput{}, middleware.Metadata{}, err
		}
		request.ContentLength = int64(len(body))
		in.Request = request
		return next.HandleSerialize(ctx, in)
	}
	return ecs.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Serialize.Add(middleware.SerializeMiddlewareFunc("RewriteBody", replace), middleware.After)
	})
}
