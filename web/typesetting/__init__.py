"""Code in colour and LaTeX as MathML, made in a process of their own."""
