"""Check a results file against the schema, made strict: every field must be one that it describes."""

import json
import sys

import jsonschema


def close(schema):
    if isinstance(schema, dict):
        for key, part in list(schema.items()):
            if key not in ("if", "then", "else"):
                close(part)
        if "properties" in schema:
            schema["additionalProperties"] = False
    return schema


with open(sys.argv[1]) as schema_file, open(sys.argv[2]) as results_file:
    jsonschema.validate(json.load(results_file), close(json.load(schema_file)))
