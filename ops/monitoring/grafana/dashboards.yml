apiVersion: 1
providers:
  - name: tailsieve
    folder: Tailsieve
    type: file
    options: {path: /etc/tailsieve/dashboards}
