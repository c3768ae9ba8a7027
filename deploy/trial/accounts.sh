#!/usr/bin/env bash
# The trial lab's groups and users: alice works in the group that the daemon watches, and bob in the one for tests.
set -euo pipefail
PATH=/opt/omero/server/venv3/bin:$PATH

until omero login --server omero --user root; do sleep 10; done

omero group add --ignore-existing --type read-annotate lab
omero group add --ignore-existing --type read-write tests
omero user add --ignore-existing --userpassword "$OMERO_PASSWORD" alice Trial Pathologist --group-name lab
omero user add --ignore-existing --userpassword "$OMERO_PASSWORD" bob Trial Tester --group-name tests
omero user add --ignore-existing --userpassword "$OMERO_PASSWORD" yaaggs YAAGGS Daemon --group-name lab tests
