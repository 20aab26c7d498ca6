"""The forms of rule: what a rule concludes, and how the rules combine. Each is one module, with a `form.Form`."""
