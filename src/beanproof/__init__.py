"""Plain language in, a verified Beancount entry out."""
