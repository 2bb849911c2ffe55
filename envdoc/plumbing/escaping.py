"""Keeps text from envs, notes and datasets as text, wherever it is written."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Left alone, since they mean nothing there and read better: `_` inside a word, and brackets around numbers.
_MARKDOWN = re.compile(
    r"(?P<plain>\[[-+\d., einf…]+\](?![(\[:]| \[))|[&<>\"\\`*|{}~$^#\[\]]"
    r"|(?<![^\W_])_|_(?![^\W_])|(?<=[=+])[=+]|:(?=[\w+-]+:)"
)
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# Signs that are common in descriptions of envs, and that stop pdfLaTeX if they stand as they are.
_LATEX_MATH = {
    "±": "pm", "≥": "geq", "≤": "leq", "≠": "neq", "≈": "approx", "∞": "infty", "∈": "in", "√": "surd",
    "∑": "sum",
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta", "θ": "theta",
    "ι": "iota", "κ": "kappa", "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma",
    "τ": "tau", "υ": "upsilon", "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # at the start of a row, the line break before would read them
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
    | {'"': r"\texttt{\char34}", "…": r"\ldots{}", "\ufffd": "?"}
    | {sign: f"$\\{name}$" for sign, name in _LATEX_MATH.items()}
    | {"−": "$-$"}
)


def terminal(text: str) -> str:
    """The text on one line, with no code that a terminal would act on."""
    return _CONTROL.sub("\ufffd", re.sub(r"\s*[\n\r\t]\s*", " ", text))


def markdown(text: str) -> str:
    """The text for Markdown or HTML, with character references in place of the signs that either acts on."""
    return _MARKDOWN.sub(lambda found: found["plain"] or _NAMED.get(found[0]) or f"&#{ord(found[0])};", terminal(text))


def spreadsheet(text: str) -> str:
    """The text for a cell of CSV, with a leading quote if it starts like a formula."""
    line = terminal(text)
    return f"'{line}" if re.match(r"\s*[=+@-]", line) else line


def latex(text: str) -> str:
    """The text for a LaTeX document, to be printed as it is written."""
    escaped = terminal(text).translate(_LATEX)
    return re.sub(r"([-,])(?=\1)", r"\1{}", escaped)  # or TeX joins the pair into one sign


def workflow_command(text: str, is_property: bool = False) -> str:
    """The text for a command of GitHub Actions."""
    special = r"[%:,]" if is_property else "%"
    return re.sub(special, lambda found: f"%{ord(found[0]):02X}", terminal(text))
