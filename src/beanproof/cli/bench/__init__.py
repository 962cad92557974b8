"""`beanproof bench`: one module for each verb."""

from beanproof.cli.options import Verbs

app = Verbs(
    {
        "run": "bench.run:run",
        "import": "bench.exchange:import_",
        "merge": "bench.exchange:merge",
        "export": "bench.exchange:export",
        "report": "bench.report:report",
        "review": "bench.review:review",
        "judge": "bench.judge:judge",
    },
    name="bench",
    help="Measure how far a language model can be trusted with bookkeeping.",
)
