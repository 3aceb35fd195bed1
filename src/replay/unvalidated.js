// Lets every form be handed in, whatever its fields hold.
for (const form of document.querySelectorAll('form')) form.noValidate = true;
