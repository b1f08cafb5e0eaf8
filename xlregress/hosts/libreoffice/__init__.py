"""The extension for LibreOffice Calc, served by one worker in the user's own Python."""
