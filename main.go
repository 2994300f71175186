// Command ecs-healthy-deploy deploys to Amazon ECS, and passes only when the new tasks are healthy and stay so.
package main

import (
	"os"

	"github.com/org/ecs-healthy-deploy/internal/cli"
)

// Set by the release build. Otherwise they come from the module's build information.
var version, commit string

func main() {
	os.Exit(cli.Process(cli.NewBuild(version, commit)))
}
